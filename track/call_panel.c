#include "call_panel.h"

#define COMPARED_STARTUP_FUNCTIONS 8
/* A feature that fewer of the runs have cannot be followed. */
#define LEAST_PRESENCE 0.75
/* A whole function is a feature too, unless its compared pairs have this share of its calls. */
#define ENOUGH_COVERAGE 0.8
#define LEAST_SUSPECT_SHARE_PCT 1.0

/* Caches and placement move a single function by a few percent from build to build. */
#define LEAST_CHANGE_PCT 10.0
/* Start-up and the other aspects are noisier, and are there for what is large in a few calls. */
#define LEAST_CHANGE_OF_PART_PCT 25.0
/* A change must also be this much of its phase's time. */
#define LEAST_EFFECT_PCT 0.3

/* Parts of the calls offer chance many more places. */
#define CAUTION_FOR_PART (4 / 3.0)
/* GPU times have few siblings, and are disturbed by whatever delays the CPU. */
#define CAUTION_ON_GPU (8 / 3.0)

/* The statement's columns. */
enum {
	CELL_RUN,
	CELL_CLOCK,
	CELL_PHASE,
	CELL_FUNCTION,
	CELL_PROGRAM,
	CELL_SHADER,
	CELL_SHARES_NUMBER,
	CELL_CALLS,
	CELL_SHARE,
	CELL_STRETCH_FRAMES,
	CELL_FIRST_ASPECT,
};

/* One feature through all the runs. */
typedef struct {
	Culprit culprit;
	Matrix *logs;	       /* aspect by run */
	size_t known[ASPECTS]; /* how many runs have each */
	GArray *shares;	       /* sorted, once all are read */
	double greatest_share_pct;
	double calls;
	int64_t stretch_frames;
	bool is_compared;
} Feature;

struct CallFeatures {
	size_t runs;
	GPtrArray *all; /* Feature, the costliest first */
};

RunSeries
run_series_new(void)
{
	return (RunSeries){ integers_new(), integers_of_one(0) };
}

void
run_series_release(RunSeries *runs)
{
	g_array_unref(runs->ids);
	g_array_unref(runs->builds);
}

void
run_series_add_build(RunSeries *runs, const Table *table, size_t first, size_t end)
{
	for (size_t row = first; row < end; row++)
		integers_add(runs->ids, table_integer(table, row, "id"));
	integers_add(runs->builds, runs->ids->len);
}

RunSpan
runs_of_builds(const RunSeries *runs, BuildSpan builds)
{
	return (RunSpan){ (size_t)integer_at(runs->builds, builds.first),
			  (size_t)integer_at(runs->builds, builds.end) };
}

static void
feature_free(void *data)
{
	Feature *feature = data;

	g_free(feature->logs);
	g_array_unref(feature->shares);
	g_free(feature);
}

void
call_features_free(CallFeatures *features)
{
	if (!features)
		return;
	g_ptr_array_unref(features->all);
	g_free(features);
}

static guint
hash_culprit(const void *key)
{
	const Culprit *culprit = key;

	return g_str_hash(culprit->function) + 31 * (guint)culprit->program + 7 * culprit->clock +
	       culprit->phase;
}

static int
compare_culprits(const Culprit *x, const Culprit *y)
{
	if (x->clock != y->clock || x->phase != y->phase)
		return x->clock != y->clock ? COMPARE(x->clock, y->clock)
					    : COMPARE(x->phase, y->phase);
	if (x->program != y->program)
		return COMPARE(x->program, y->program);
	/* A number with one shader is one feature, also in the runs that have not met the trace. */
	if ((x->shares_number || y->shares_number) && !same_text(x->shader, y->shader))
		return g_strcmp0(x->shader, y->shader);
	return strcmp(x->function, y->function);
}

static gboolean
same_culprit(const void *a, const void *b)
{
	return compare_culprits(a, b) == 0;
}

static Feature *
feature_of_row(CallFeatures *features, GHashTable *index, const Value *row)
{
	int64_t program = value_integer(&row[CELL_PROGRAM]);
	Culprit culprit = { value_text(&row[CELL_FUNCTION]),
			    program == ALL_PROGRAMS ? ABSENT : program,
			    call_clock_from_name(value_text(&row[CELL_CLOCK])),
			    call_phase_from_name(value_text(&row[CELL_PHASE])),
			    value_text(&row[CELL_SHADER]),
			    value_integer(&row[CELL_SHARES_NUMBER]) == 1 };
	Feature *feature = g_hash_table_lookup(index, &culprit);

	if (feature && culprit.shader && !feature->culprit.shader)
		feature->culprit.shader = intern(culprit.shader);
	if (feature)
		return feature;
	feature = g_new0(Feature, 1);
	feature->culprit = culprit;
	feature->culprit.function = intern(culprit.function);
	feature->culprit.shader = intern(culprit.shader);
	feature->logs = matrix_new(ASPECTS, features->runs);
	feature->shares = reals_new();
	for (size_t i = 0; i < ASPECTS * features->runs; i++)
		feature->logs->cells[i] = NAN;
	g_ptr_array_add(features->all, feature);
	g_hash_table_insert(index, &feature->culprit, feature);
	return feature;
}

static void
add_row(Feature *feature, size_t run, const Value *row)
{
	double share_pct = value_real(&row[CELL_SHARE]);

	for (size_t aspect = 0; aspect < ASPECTS; aspect++)
		matrix_row(feature->logs, aspect)[run] =
			log(value_real(&row[CELL_FIRST_ASPECT + aspect]));
	reals_add(feature->shares, share_pct);
	feature->greatest_share_pct = fmax(feature->greatest_share_pct, share_pct);
	feature->calls = fmax(feature->calls, value_real(&row[CELL_CALLS]));
	feature->stretch_frames =
		MAX(feature->stretch_frames, value_integer(&row[CELL_STRETCH_FRAMES]));
}

static void
finish_feature(Feature *feature)
{
	reals_sort(feature->shares);
	for (size_t aspect = 0; aspect < ASPECTS; aspect++)
		for (size_t run = 0; run < feature->logs->columns; run++)
			if (!isnan(matrix_row(feature->logs, aspect)[run]))
				feature->known[aspect]++;
}

/* By the greatest share, so that a pair which was cheap until the last build is followed. */
static int
compare_features(const void *a, const void *b)
{
	const Feature *x = *(Feature *const *)a, *y = *(Feature *const *)b;

	if (x->greatest_share_pct != y->greatest_share_pct)
		return COMPARE(y->greatest_share_pct, x->greatest_share_pct);
	return compare_culprits(&x->culprit, &y->culprit);
}

static bool
is_whole_function(const Feature *feature)
{
	return feature->culprit.phase == CALL_PHASE_STEADY && feature->culprit.program == ABSENT;
}

static double
compared_calls_of(const CallFeatures *features, const Feature *whole)
{
	double calls = 0;

	for (size_t i = 0; i < features->all->len; i++) {
		const Feature *pair = features->all->pdata[i];

		if (pair->is_compared && culprits_overlap(&pair->culprit, &whole->culprit))
			calls += pair->calls;
	}
	return calls;
}

static bool
is_followed(const CallFeatures *features, const Feature *feature)
{
	return feature->shares->len >= LEAST_PRESENCE * (double)features->runs;
}

static void
choose_compared(CallFeatures *features)
{
	static const size_t most[] = { [CALL_PHASE_STEADY] = COMPARED_PAIRS,
				       [CALL_PHASE_STARTUP] = COMPARED_STARTUP_FUNCTIONS };
	size_t chosen[CALL_CLOCKS][CALL_PHASES] = { 0 };

	g_ptr_array_sort(features->all, compare_features);
	for (size_t i = 0; i < features->all->len; i++) {
		Feature *feature = features->all->pdata[i];
		const Culprit *culprit = &feature->culprit;

		if (is_followed(features, feature) && !is_whole_function(feature))
			feature->is_compared =
				chosen[culprit->clock][culprit->phase]++ < most[culprit->phase];
	}
	for (size_t i = 0; i < features->all->len; i++) {
		Feature *feature = features->all->pdata[i];

		if (is_followed(features, feature) && is_whole_function(feature))
			feature->is_compared = compared_calls_of(features, feature) <
					       ENOUGH_COVERAGE * feature->calls;
	}
}

CallFeatures *
call_features_read(Store *store, const RunSeries *runs, GError **error)
{
	g_autoptr(Cursor) cursor =
		store_stream(store, "track/calls:features",
			     BIND({ "runs", integer_list_value(runs->ids) }), error);
	g_autoptr(GHashTable) index = g_hash_table_new(hash_culprit, same_culprit);
	g_autoptr(GHashTable) places = integers_index(runs->ids);
	g_autoptr(CallFeatures) features = g_new(CallFeatures, 1);

	*features = (CallFeatures){ runs->ids->len, g_ptr_array_new_with_free_func(feature_free) };
	if (!cursor)
		return NULL;
	while (cursor_next(cursor))
		add_row(feature_of_row(features, index, cursor->row),
			index_of_integer(places, value_integer(&cursor->row[CELL_RUN])),
			cursor->row);
	if (!cursor_finish(cursor, error))
		return NULL;
	for (size_t i = 0; i < features->all->len; i++)
		finish_feature(features->all->pdata[i]);
	choose_compared(features);
	return g_steal_pointer(&features);
}

/* The share of a feature's calls that an aspect stands for. */
static double
share_of_calls(const Feature *feature, Aspect aspect)
{
	size_t stretches = 0;

	if (aspect == ASPECT_LOW || feature->culprit.phase == CALL_PHASE_STARTUP)
		return 1;
	if (aspect == ASPECT_HIGH)
		return 0.5;
	for (Aspect each = ASPECT_FIRST_STRETCH; each < ASPECTS; each++)
		stretches += feature->known[each] > 0;
	return 1 / (double)stretches;
}

static Suspect
suspect_of(const CallPanel *panel, const Feature *feature)
{
	g_autoptr(GArray) logs =
		known_cells(matrix_row(feature->logs, panel->aspect) + panel->typical.first,
			    panel->typical.end - panel->typical.first);
	double part = share_of_calls(feature, panel->aspect);

	return (Suspect){ feature->culprit, part * feature->calls * exp(median_of(logs)),
			  part * quantile_of_sorted(feature->shares, 0.5) };
}

/* How much of a change in @culprit a feature shows: all of it, or that of its calls which are. */
static double
loading(const Feature *feature, const Culprit *culprit, double calls)
{
	if (!culprits_overlap(&feature->culprit, culprit))
		return 0;
	if (feature->culprit.program == ABSENT && culprit->program != ABSENT)
		return calls / feature->calls;
	return 1;
}

static void
add_suspect(CallPanel *panel, const GPtrArray *columns, Suspect suspect, double calls,
	    GArray *loadings)
{
	for (size_t i = 0; i < columns->len; i++)
		reals_add(loadings, loading(columns->pdata[i], &suspect.culprit, calls));
	g_array_append_val(panel->suspects, suspect);
}

/* A function whose pairs are all compared has no feature, and is suspected as those together. */
static void
add_function_of_pairs(CallPanel *panel, const GPtrArray *columns, size_t first, GArray *loadings)
{
	Suspect whole = { whole_function(&((const Feature *)columns->pdata[first])->culprit) };
	double greatest_share_pct = 0;
	size_t pairs = 0;

	for (size_t i = 0; i < columns->len; i++) {
		const Feature *feature = columns->pdata[i];

		if (!culprits_overlap(&feature->culprit, &whole.culprit))
			continue;
		if (i < first || feature->culprit.program == ABSENT)
			return;

		Suspect pair = suspect_of(panel, feature);

		whole.cost_ns += pair.cost_ns;
		whole.share_pct += pair.share_pct;
		greatest_share_pct += feature->greatest_share_pct;
		pairs++;
	}
	if (pairs > 1 && greatest_share_pct >= LEAST_SUSPECT_SHARE_PCT)
		add_suspect(panel, columns, whole, 0, loadings);
}

static GPtrArray *
columns_of(const CallFeatures *features, CallClock clock, Aspect aspect)
{
	GPtrArray *columns = g_ptr_array_new();

	for (size_t i = 0; i < features->all->len; i++) {
		Feature *feature = features->all->pdata[i];

		if (feature->is_compared && feature->culprit.clock == clock &&
		    (double)feature->known[aspect] >= LEAST_PRESENCE * (double)features->runs)
			g_ptr_array_add(columns, feature);
	}
	return columns;
}

CallPanel *
call_panel_new(const CallFeatures *features, CallClock clock, Aspect aspect, RunSpan typical)
{
	g_autoptr(GPtrArray) columns = columns_of(features, clock, aspect);
	g_autoptr(GArray) loadings = reals_new();
	g_autoptr(CallPanel) panel = g_new0(CallPanel, 1);

	panel->aspect = aspect;
	panel->typical = typical;
	panel->suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
	panel->runs = matrix_new(features->runs, columns->len);
	for (size_t i = 0; i < columns->len; i++) {
		const Feature *feature = columns->pdata[i];

		for (size_t run = 0; run < features->runs; run++)
			matrix_row(panel->runs, run)[i] = matrix_row(feature->logs, aspect)[run];
		if (feature->greatest_share_pct >= LEAST_SUSPECT_SHARE_PCT)
			add_suspect(panel, columns, suspect_of(panel, feature), feature->calls,
				    loadings);
		add_function_of_pairs(panel, columns, i, loadings);
		panel->stretch_frames = MAX(panel->stretch_frames, feature->stretch_frames);
	}
	if (columns->len < LEAST_FEATURES || !panel->suspects->len)
		return NULL;
	panel->loadings = matrix_new(panel->suspects->len, columns->len);
	memcpy(panel->loadings->cells, loadings->data, loadings->len * sizeof(double));
	return g_steal_pointer(&panel);
}

void
call_panel_free(CallPanel *panel)
{
	if (!panel)
		return;
	g_free(panel->runs);
	g_free(panel->loadings);
	g_array_unref(panel->suspects);
	g_free(panel);
}

/* The steadiest kind of feature: the faster half of all a suspect's calls after frame 0. */
static bool
is_whole_steady(const CallPanel *panel, const Suspect *suspect)
{
	return panel->aspect == ASPECT_LOW && suspect->culprit.phase == CALL_PHASE_STEADY;
}

double
caution_for(const CallPanel *panel, const Suspect *suspect)
{
	if (suspect->culprit.clock == CALL_CLOCK_GPU)
		return CAUTION_ON_GPU;
	return is_whole_steady(panel, suspect) ? 1 : CAUTION_FOR_PART;
}

double
least_call_change(const CallPanel *panel, const Suspect *suspect)
{
	double least_pct =
		is_whole_steady(panel, suspect) ? LEAST_CHANGE_PCT : LEAST_CHANGE_OF_PART_PCT;

	return fmax(least_pct, 100 * LEAST_EFFECT_PCT / suspect->share_pct);
}
