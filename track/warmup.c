/* The measurements that come from frames depend on the policy's warm-up. */
#include "update.h"

static bool
read_frames(Store *store, const Parameter *which, SteadyFrames *all, SteadyFrames *later,
	    GError **error)
{
	g_autoptr(Cursor) cursor = store_stream(store, "track/warmup:frames", which, error);

	if (!cursor)
		return false;
	while (cursor_next(cursor)) {
		Frame frame = frame_blank(value_integer(&cursor->row[0]));

		frame.partial = value_integer(&cursor->row[1]);
		frame.impossible = value_integer(&cursor->row[2]);
		frame.duration_ns = value_integer(&cursor->row[3]);
		frame.cpu_ns = value_integer(&cursor->row[4]);
		frame.gpu_ns = value_integer(&cursor->row[5]);
		steady_frames_add(all, &frame);
		steady_frames_add(later, &frame);
	}
	return cursor_finish(cursor, error);
}

static Capture *
measured_from(const Table *captures, size_t row, SteadyFrames *frames, GError **error)
{
	g_autoptr(Capture) capture = capture_new(NULL, RANK_FRAME_LOG, NULL);

	capture->has_startup = table_integer(captures, row, "has_startup");
	return steady_frames_measure(frames, capture, error) ? g_steal_pointer(&capture) : NULL;
}

/* Replaces the measurements that the old warm-up gave with those that the new one does. */
static bool
remeasure(Store *store, const Table *captures, size_t row, int64_t warmup, GHashTable *names,
	  GError **error)
{
	g_autoptr(SteadyFrames) every_frame = steady_frames_new(0);
	g_autoptr(SteadyFrames) later_frames = steady_frames_new(warmup);
	g_autoptr(GPtrArray) outdated = g_ptr_array_new();
	g_autoptr(Table) fresh = table_new("run_id capture_id metric value");
	const Value run = *table_cell(captures, row, "run_id"),
		    id = *table_cell(captures, row, "id");
	const Parameter *which =
		BIND({ "run", run }, { "capture", id },
		     { "stream", *table_cell(captures, row, "stream") },
		     { "metrics", text_list_value(outdated) }, { "frames", integer_value(warmup) });

	if (!read_frames(store, which, every_frame, later_frames, error))
		return false;

	g_autoptr(Capture) all = measured_from(captures, row, every_frame, error);
	g_autoptr(Capture) now = all ? measured_from(captures, row, later_frames, error) : NULL;

	if (!now)
		return false;
	for (size_t i = 0; i < all->measurements->len; i++)
		g_ptr_array_add(outdated,
				(char *)g_array_index(all->measurements, Measurement, i).metric);
	for (size_t i = 0; i < now->measurements->len; i++) {
		const Measurement *measurement = &g_array_index(now->measurements, Measurement, i);

		table_add_row(fresh, ROW(run, id, text_value(measurement->metric),
					 real_value(measurement->value)));
		g_hash_table_add(names, (char *)measurement->metric);
	}
	return store_execute(store, "track/warmup:forget", which, error) &&
	       store_load_table(store, "measurement_records", fresh, error) &&
	       store_execute(store, "track/warmup:note_warmup", which, error);
}

bool
apply_warmup(Store *store, const Table *policy, GError **error)
{
	g_autoptr(Table) captures = store_query(store, "track/warmup:framed_captures", NULL, error);
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) changed = integers_new();

	if (!captures)
		return false;
	for (size_t row = 0; row < captures->rows; row++) {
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
	if (!changed->len)
		return true;
	return store_describe_metrics(store, names, error) &&
	       store_choose_measurements(store, changed, error);
}
