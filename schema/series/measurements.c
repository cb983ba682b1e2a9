/* A run's measurements, where they depend on the policy or on more than one capture. */
#include "series.h"

#include "../record/summary.h"
#include "framehouse/history.h"

static void
add_names(GHashTable *names, const Table *table)
{
	for (size_t row = 0; row < table->rows; row++)
		g_hash_table_add(names, (char *)intern(table_text(table, row, "metric")));
}

static bool
choose_and_derive(Store *store, const GArray *runs, GHashTable *names, GError **error)
{
	const Parameter *chosen = BIND({ "runs", integer_list_value(runs) });

	if (!store_execute(store, "schema/derived:forget", chosen, error) ||
	    !store_execute(store, "schema/catalogue:choose_measurements", chosen, error))
		return false;

	g_autoptr(Table) derived = store_query(store, "schema/derived:derive", chosen, error);

	if (derived)
		add_names(names, derived);
	return derived && (!g_hash_table_size(names) || describe_metrics(store, names, error));
}

static bool
read_frames(Store *store, const Parameter *which, GArray *frames, const char *stream,
	    GError **error)
{
	g_autoptr(Cursor) cursor =
		store_stream(store, "schema/series/measurements:frames", which, error);

	while (cursor && cursor_next(cursor)) {
		Frame frame = frame_blank(value_integer(&cursor->row[0]));

		frame.stream = stream;
		frame.partial = value_integer(&cursor->row[1]);
		frame.impossible = value_integer(&cursor->row[2]);
		frame.duration_ns = value_integer(&cursor->row[3]);
		frame.cpu_ns = value_integer(&cursor->row[4]);
		frame.gpu_ns = value_integer(&cursor->row[5]);
		g_array_append_val(frames, frame);
	}
	return cursor && cursor_finish(cursor, error);
}

static Capture *
measured_from(const Table *captures, size_t row, const GArray *frames, int64_t first_frame)
{
	Capture *capture = capture_new(NULL, RANK_FRAME_LOG, NULL);

	capture->stream = intern(table_text(captures, row, "stream"));
	capture->has_startup = table_integer(captures, row, "has_startup");
	measure_steady_frames(capture, frames, first_frame);
	return capture;
}

/* Replaces the measurements that the old warm-up gave with those that the new one does. */
static bool
remeasure(Store *store, const Table *captures, size_t row, int64_t warmup, GHashTable *names,
	  GError **error)
{
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
	g_autoptr(GPtrArray) outdated = g_ptr_array_new();
	g_autoptr(Table) fresh = table_new("run_id capture_id metric value");
	const Value run = *table_cell(captures, row, "run_id"),
		    id = *table_cell(captures, row, "id");
	const Parameter *which =
		BIND({ "run", run }, { "capture", id },
		     { "stream", *table_cell(captures, row, "stream") },
		     { "metrics", text_list_value(outdated) }, { "frames", integer_value(warmup) });

	if (!read_frames(store, which, frames, table_text(captures, row, "stream"), error))
		return false;

	g_autoptr(Capture) all = measured_from(captures, row, frames, 0),
			   now = measured_from(captures, row, frames, warmup);

	for (size_t i = 0; i < all->measurements->len; i++)
		g_ptr_array_add(outdated,
				(char *)g_array_index(all->measurements, Measurement, i).metric);
	for (size_t i = 0; i < now->measurements->len; i++) {
		const Measurement *measurement = &g_array_index(now->measurements, Measurement, i);

		table_add_row(fresh, ROW(run, id, text_value(measurement->metric),
					 real_value(measurement->value)));
	}
	add_names(names, fresh);
	return store_execute(store, "schema/series/measurements:forget", which, error) &&
	       store_load_table(store, "measurement_records", fresh, error) &&
	       store_execute(store, "schema/series/measurements:note_warmup", which, error);
}

/* Adds to @changed the runs that were measured again, and to @names their metrics. */
static bool
remeasure_runs(Store *store, const GArray *runs, GArray *changed, GHashTable *names, GError **error)
{
	g_autoptr(Table) policy = store_policy(store, error);
	g_autoptr(Table) captures =
		policy ? store_query(store, "schema/series/measurements:framed_captures",
				     BIND({ "runs", integer_list_value(runs) }), error)
		       : NULL;

	for (size_t row = 0; captures && row < captures->rows; row++) {
		Treatment treatment = policy_treatment(policy, table_text(captures, row, "device"),
						       table_text(captures, row, "workload"), NULL,
						       (Metric){ 0 });
		int64_t warmup =
			MAX(treatment.warmup_frames, table_integer(captures, row, "has_startup"));

		if (warmup == table_integer(captures, row, "warmup_frames"))
			continue;
		if (!remeasure(store, captures, row, warmup, names, error))
			return false;
		integers_add(changed, table_integer(captures, row, "run_id"));
	}
	return captures != NULL;
}

bool
apply_warmup(Store *store, const GArray *runs, GError **error)
{
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) changed = integers_new();

	return remeasure_runs(store, runs, changed, names, error) &&
	       (!changed->len || choose_and_derive(store, changed, names, error));
}

bool
settle_measurements(Store *store, const GArray *runs, GError **error)
{
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) changed = integers_new();

	return remeasure_runs(store, runs, changed, names, error) &&
	       choose_and_derive(store, runs, names, error);
}
