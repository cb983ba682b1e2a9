/* Turns each file's captures into runs, stores them, and says what became of them. */
#include "intake.h"

#include "labels.h"

#define MOST_LIKE_WARNINGS 3

typedef struct {
	Origin origin;
	GPtrArray *captures;
} HeldFile;

Origin
origin_copy(const Origin *origin)
{
	return (Origin){ g_strdup(origin->name), g_strdup(origin->relative_name), origin->named,
			 origin->in_archive };
}

void
origin_release(Origin *copy)
{
	g_free((char *)copy->name);
	g_free((char *)copy->relative_name);
}

static void
held_file_free(void *data)
{
	HeldFile *held = data;

	g_ptr_array_unref(held->captures);
	origin_release(&held->origin);
	g_free(held);
}

Ingest *
ingest_new(Store *store, const IngestOptions *options, const IngestObserver *observer,
	   GError **error)
{
	g_autoptr(Ingest) ingest = g_new0(Ingest, 1);

	ingest->store = store;
	ingest->options = *options;
	ingest->observer = *observer;
	ingest->crew = crew_new(options->jobs ? (size_t)options->jobs : g_get_num_processors());
	ingest->batch = batch_new(ingest);
	ingest->harvest = harvest_devices_new();
	ingest->held_back = g_ptr_array_new_with_free_func(held_file_free);
	ingest->one_run = captures_new();
	ingest->metrics = g_hash_table_new(NULL, NULL);
	ingest->diagnosed = (DiagnosticTally){ g_hash_table_new(NULL, NULL), MOST_LIKE_WARNINGS };
	if (options->layout && !(ingest->layout = layout_new(options->layout, error)))
		return NULL;
	return g_steal_pointer(&ingest);
}

void
ingest_free(Ingest *ingest)
{
	if (!ingest)
		return;
	g_clear_pointer(&ingest->layout, g_regex_unref);
	crew_free(ingest->crew);
	batch_free(ingest->batch);
	harvest_devices_free(ingest->harvest);
	g_ptr_array_unref(ingest->held_back);
	g_clear_pointer(&ingest->one_run, g_ptr_array_unref);
	g_hash_table_unref(ingest->metrics);
	g_hash_table_unref(ingest->diagnosed.captures);
	g_free(ingest);
}

Store *
ingest_store(const Ingest *ingest)
{
	return ingest->store;
}

bool
ingest_agrees_with_labels(const Ingest *ingest, const char *relative_name, const Labels *stored)
{
	g_autoptr(Capture) named = capture_new("", RANK_ATTACHMENT, "");
	Labels wanted = ingest->options.labels;

	if (ingest->options.one_run || ingest->options.add_to || ingest->options.build_from)
		return false;
	named->name = relative_name;
	if (ingest->layout && !layout_apply(ingest->layout, relative_name, named, NULL))
		return false;
	labels_fill(&wanted, &named->labels);
	for (int label = 0; label < LABEL_COUNT; label++)
		if (wanted.text[label] && !same_text(wanted.text[label], stored->text[label]))
			return false;
	return true;
}

bool
ingest_expect(Ingest *ingest, int64_t size)
{
	return !__builtin_add_overflow(ingest->bytes_total, size, &ingest->bytes_total);
}

void
ingest_show_progress(const Ingest *ingest, const char *name, int64_t bytes)
{
	if (ingest->observer.progress)
		ingest->observer.progress(name, ingest->bytes_done + bytes, ingest->bytes_total,
					  ingest->observer.data);
}

bool
ingest_report_present(Ingest *ingest, const char *name, int64_t size, GError **error)
{
	ingest->bytes_total -= size;
	return batch_add_outcome(ingest->batch, name, OUTCOME_PRESENT, NULL, error);
}

char *
refusal_of(const char *name, const GError *cause)
{
	if (g_str_has_prefix(cause->message, name))
		return g_strdup(cause->message);
	return g_strdup_printf("%s: %s", name, cause->message);
}

bool
intake_refuse(Ingest *ingest, const char *name, GError *cause, GError **error)
{
	if (!error_is(cause, ERROR_INPUT)) {
		/* The files before this one are good. */
		batch_store(ingest->batch, NULL);
		g_propagate_error(error, cause);
		return false;
	}

	g_autofree char *reason = refusal_of(name, cause);

	g_error_free(cause);
	return batch_add_outcome(ingest->batch, name, OUTCOME_REFUSED, reason, error);
}

void
count_in_report(IngestReport *report, const Run *run)
{
	report->new_runs += run->is_new;
	if (run_adds_anything(run))
		report->outcome = OUTCOME_STORED;
}

void
send_report(const Ingest *ingest, const IngestReport *report)
{
	if (ingest->observer.report)
		ingest->observer.report(report, ingest->observer.data);
}

static bool
check_build(const Ingest *ingest, const Run *run, GError **error)
{
	const char *build_from = ingest->options.build_from;

	return !build_from || tags_get(run->tags, build_from) ||
	       run_primary(run)->status == STATUS_FAILED ||
	       fail(error, ERROR_INPUT, "it has no tag '%s' to take the build from", build_from);
}

static bool
check_joining(const Ingest *ingest, size_t runs, GError **error)
{
	return !ingest->options.add_to || runs <= 1 ||
	       fail(error, ERROR_INPUT, "it holds %zu runs, and so cannot join one", runs);
}

static bool
apply_layout(const Ingest *ingest, const Origin *origin, GPtrArray *captures, GError **error)
{
	for (size_t i = 0; ingest->layout && i < captures->len; i++)
		if (!layout_apply(ingest->layout, origin->relative_name, captures->pdata[i], error))
			return false;
	return true;
}

bool
make_runs(const Ingest *ingest, const Origin *origin, GPtrArray *captures, GPtrArray *runs,
	  GError **error)
{
	if (!apply_layout(ingest, origin, captures, error))
		return false;
	for (size_t i = 0; i < captures->len; i++) {
		GPtrArray *alone = g_ptr_array_new();

		g_ptr_array_add(alone, g_steal_pointer(&captures->pdata[i]));

		Run *run = run_of_captures(alone, &ingest->options);

		g_ptr_array_add(runs, run);
		if (!check_build(ingest, run, error))
			return false;
	}
	g_ptr_array_set_size(captures, 0);
	return true;
}

/* Empties @captures. */
static bool
store_captures(Ingest *ingest, const Origin *origin, GPtrArray *captures, GError **error)
{
	GError *cause = NULL;

	for (size_t i = 0; i < captures->len; i++)
		harvest_describe(ingest->harvest, captures->pdata[i]);
	if (ingest->options.one_run) {
		if (!apply_layout(ingest, origin, captures, &cause))
			return intake_refuse(ingest, origin->name, cause, error);
		for (size_t i = 0; i < captures->len; i++)
			g_ptr_array_add(ingest->one_run, g_steal_pointer(&captures->pdata[i]));
		return true;
	}

	g_autoptr(GPtrArray) runs = runs_new();

	if (!make_runs(ingest, origin, captures, runs, &cause))
		return intake_refuse(ingest, origin->name, cause, error);
	return batch_add_runs(ingest->batch, origin->name, g_steal_pointer(&runs), error);
}

bool
intake_reading(Ingest *ingest, Reading *reading, const Origin *origin, GError **error)
{
	size_t rows_left = reading->rows ? result_rows_left(reading->rows) : 0;
	GError *cause = NULL;

	harvest_take_description(ingest->harvest, reading);
	if (reading->trace)
		return intake_trace(ingest, reading->trace, origin, error);
	if (reading->skip_reason) {
		bool is_mistake = origin->named && !reading->recognised;

		return batch_add_outcome(ingest->batch, origin->name,
					 is_mistake ? OUTCOME_REFUSED : OUTCOME_SKIPPED,
					 reading->skip_reason, error);
	}
	if (!check_joining(ingest, reading->captures->len + rows_left, &cause))
		return intake_refuse(ingest, origin->name, cause, error);
	if (rows_left && !ingest->options.one_run)
		return intake_slices(ingest, reading, origin, error);
	if (!reading_take_all(reading, error))
		return false;
	if (!harvest_must_wait(ingest->harvest, reading->captures->pdata[0], origin->name,
			       origin->in_archive))
		return store_captures(ingest, origin, reading->captures, error);

	HeldFile held = { origin_copy(origin), g_steal_pointer(&reading->captures) };

	g_ptr_array_add(ingest->held_back, g_memdup2(&held, sizeof(held)));
	return true;
}

bool
intake_file(Ingest *ingest, Source *source, const Origin *origin, GError **error)
{
	GError *cause = NULL;
	g_auto(Reading) reading;

	reading_init(&reading, &ingest->options);
	reading.crew = ingest->crew;
	reading.earlier = ingest->batch;
	reading.is_named = origin->named;
	if (!read_source(source, origin->name, &reading, &cause))
		return intake_refuse(ingest, origin->name, cause, error);
	return intake_reading(ingest, &reading, origin, error);
}

bool
intake_release_held(Ingest *ingest, GError **error)
{
	for (size_t i = 0; i < ingest->held_back->len; i++) {
		HeldFile *held = ingest->held_back->pdata[i];

		if (!store_captures(ingest, &held->origin, held->captures, error))
			return false;
	}
	g_ptr_array_set_size(ingest->held_back, 0);
	return true;
}

bool
intake_flush(Ingest *ingest, GError **error)
{
	return intake_release_held(ingest, error) && batch_store(ingest->batch, error);
}

static bool
store_one_run(Ingest *ingest, GError **error)
{
	if (!ingest->one_run->len)
		return true;

	Run *run = run_of_captures(g_steal_pointer(&ingest->one_run), &ingest->options);
	g_autoptr(GPtrArray) runs = runs_new();
	const char *name = run_primary(run)->name;
	GError *cause = NULL;

	g_ptr_array_add(runs, run);
	if (!check_build(ingest, run, &cause))
		return intake_refuse(ingest, name, cause, error);
	return batch_add_runs(ingest->batch, name, g_steal_pointer(&runs), error);
}

bool
ingest_finish(Ingest *ingest, GError **error)
{
	if (!intake_release_held(ingest, error) || !store_one_run(ingest, error) ||
	    !batch_store(ingest->batch, error))
		return false;
	warn_of_untold(ingest);
	return warn_of_directions(ingest, error);
}
