#include "framehouse/samples.h"

/* The columns of query/run/samples:of_run. */
enum {
	METRIC,
	SOURCE,
	CAPTURE,
	TIME,
	DURATION,
	VALUE
};

typedef struct {
	double value, weight;
} WeightedValue;

typedef struct {
	const char *metric, *source;
	int64_t capture;
	bool wanted;
	GArray *points;
	double weight, weighted_sum, duration_ns;
} SampleSeries;

typedef struct {
	const SampleFilter *filter;
	GTree *series;	 /* the set of SampleSeries, in the order they are shown */
	int64_t untimed; /* samples that cannot be placed in the window */
} Survey;

static int
compare_series(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	const SampleSeries *x = a, *y = b;
	int order = strcmp(x->metric, y->metric);

	if (!order && !same_text(x->source, y->source))
		order = compare_versions(x->source, y->source);
	return order ? order : COMPARE(x->capture, y->capture);
}

static void
series_free(void *data)
{
	g_array_unref(((SampleSeries *)data)->points);
	g_free(data);
}

static bool
matches(const char *pattern, const char *name)
{
	return !pattern || g_pattern_match_simple(pattern, name);
}

static SampleSeries *
series_of(Survey *survey, const Value *row)
{
	SampleSeries key = { value_text(&row[METRIC]), value_text(&row[SOURCE]),
			     value_integer(&row[CAPTURE]) };
	SampleSeries *series = g_tree_lookup(survey->series, &key);

	if (!series) {
		key.metric = intern(key.metric);
		key.source = intern(key.source);
		key.wanted = matches(survey->filter->metric, key.metric) &&
			     matches(survey->filter->source, key.source);
		key.points = g_array_new(FALSE, FALSE, sizeof(WeightedValue));
		series = g_memdup2(&key, sizeof(key));
		g_tree_insert(survey->series, series, series);
	}
	return series;
}

static bool
has_window(const SampleFilter *filter)
{
	return filter->from_ns != ABSENT || filter->to_ns != ABSENT;
}

/* The time that a sample spends in the window. One of unknown duration weighs 1 if it is there. */
static double
weight_in_window(const SampleFilter *filter, double start, double duration)
{
	double from = filter->from_ns == ABSENT ? -INFINITY : (double)filter->from_ns;
	double to = filter->to_ns == ABSENT ? INFINITY : (double)filter->to_ns;

	if (!has_window(filter))
		return isnan(duration) ? 1 : duration;
	if (isnan(start) || isnan(duration))
		return start >= from && start < to;
	return fmin(start + duration, to) - fmax(start, from);
}

static void
survey_sample(Survey *survey, const Value *row)
{
	SampleSeries *series = series_of(survey, row);
	double start = value_real(&row[TIME]), duration = value_real(&row[DURATION]);
	WeightedValue point = { value_real(&row[VALUE]),
				weight_in_window(survey->filter, start, duration) };

	if (series->wanted && isnan(start) && has_window(survey->filter))
		survey->untimed++;
	if (!series->wanted || point.weight <= 0)
		return;
	g_array_append_val(series->points, point);
	series->weight += point.weight;
	series->weighted_sum += point.weight * point.value;
	series->duration_ns += isnan(duration) ? 0 : point.weight;
}

static int
compare_points(const void *a, const void *b)
{
	const WeightedValue *x = a, *y = b;

	return COMPARE(x->value, y->value);
}

/* The least value that the series stays at or below for @percent of its time. */
static Value
percentile(const SampleSeries *sorted, double percent)
{
	const WeightedValue *point = &g_array_index(sorted->points, WeightedValue, 0);
	const WeightedValue *last = point + sorted->points->len - 1;
	double weight = point->weight;

	while (point < last && 100 * weight < percent * sorted->weight) {
		point++;
		weight += point->weight;
	}
	return real_value(point->value);
}

static gboolean
add_series(G_GNUC_UNUSED void *key, void *value, void *table)
{
	SampleSeries *series = value;
	GArray *points = series->points;

	if (!points->len)
		return FALSE;
	g_array_sort(points, compare_points);
	table_add_row(
		table,
		ROW(text_value(series->metric), text_value(series->source),
		    integer_value(points->len),
		    integer_value(series->duration_ns > 0 ? round_to_integer(series->duration_ns)
							  : ABSENT),
		    real_value(series->weighted_sum / series->weight), percentile(series, 0),
		    percentile(series, 5), percentile(series, 50), percentile(series, 95),
		    percentile(series, 99),
		    real_value(g_array_index(points, WeightedValue, points->len - 1).value),
		    text_value(metric_from_name(series->metric).unit),
		    integer_value(series->capture)));
	return FALSE;
}

static bool
survey_run(Survey *survey, Store *store, const Parameter *run, GError **error)
{
	g_autoptr(Cursor) cursor = store_stream(store, "query/run/samples:of_run", run, error);

	while (cursor && cursor_next(cursor))
		survey_sample(survey, cursor->row);
	return cursor && cursor_finish(cursor, error);
}

void
sample_facts_release(SampleFacts *facts)
{
	g_clear_pointer(&facts->energy, table_free);
}

Table *
sample_statistics(const Selection *selection, const SampleFilter *filter, SampleFacts *facts,
		  GError **error)
{
	g_autoptr(Table) table = table_new("metric source samples duration_ns mean_value min_value "
					   "p5_value median_value p95_value p99_value max_value "
					   "unit capture_id");
	g_autoptr(GTree) series = g_tree_new_full(compare_series, NULL, NULL, series_free);
	Survey survey = { filter, series };
	Store *store = selection->store;
	int64_t pruned;

	if (!selection_one_run(selection, &facts->run, table, error))
		return NULL;

	const Parameter *run = BIND({ "run", integer_value(facts->run) });

	if (!survey_run(&survey, store, run, error) ||
	    !store_query_integer(store, "query/run/samples:pruned", run, &pruned, error))
		return NULL;
	facts->energy = store_query(store, "query/run/samples:energy", run, error);
	if (!facts->energy)
		return NULL;
	facts->pruned = pruned;
	facts->series = g_tree_nnodes(series);
	facts->untimed = survey.untimed;
	g_tree_foreach(series, add_series, table);
	return g_steal_pointer(&table);
}
