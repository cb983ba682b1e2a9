/* Timer queries slow the CPU down, so users time each in a replay of its own and join the two. */
#include "framehouse/merge.h"

#include "framehouse/call_writer.h"

#include <inttypes.h>

typedef struct {
	CallWriter *writer;
	bool cpu_lists_all, gpu_lists_all;
} Merging;

static Table *
read_side(Store *store, int64_t run, const char *clock, GError **error)
{
	g_autoptr(Table) side = store_query(store, "schema/store/merge:run",
					    BIND({ "run", integer_value(run) }), error);

	if (!side)
		return NULL;
	if (!side->rows || !table_integer(side, 0, clock))
		fail(error, ERROR_USAGE,
		     "run %" PRId64 " has no %s times for its calls; the CPU run comes first", run,
		     clock);
	else if (table_integer(side, 0, "pruned") ||
		 !same_text(table_text(side, 0, "status"), "complete"))
		fail(error, ERROR_USAGE, "run %" PRId64 " is pruned or not complete", run);
	else
		return g_steal_pointer(&side);
	return NULL;
}

static bool
check_sides(const Table *cpu, const Table *gpu, GError **error)
{
	static const char *const shared[] = { "device", "build" };

	for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
		if (!same_text(table_text(cpu, 0, shared[i]), table_text(gpu, 0, shared[i])))
			return fail(error, ERROR_USAGE, "the runs differ in their %s: %s and %s",
				    shared[i], table_text(cpu, 0, shared[i]),
				    table_text(gpu, 0, shared[i]));
	return table_integer(cpu, 0, "frames") == table_integer(gpu, 0, "frames") ||
	       fail(error, ERROR_INPUT,
		    "the runs do not replay the same trace: they differ in their number of frames");
}

static bool
merge_call(const NamedCall *cpu, const NamedCall *gpu, void *data, GError **error)
{
	static const CallField of_gpu[] = { CALL_GPU_START, CALL_GPU, CALL_PIXELS };
	const Merging *merging = data;
	g_autofree char *mismatch =
		describe_mismatch(cpu, gpu, merging->cpu_lists_all, merging->gpu_lists_all);
	const NamedCall *listed = cpu ? cpu : gpu;
	Call call = listed->call;

	if (mismatch)
		return fail(error, ERROR_INPUT, "the runs do not replay the same trace: %s",
			    mismatch);
	if (!cpu)
		call.field[CALL_CPU_START] = call.field[CALL_CPU] = ABSENT;
	for (size_t i = 0; i < G_N_ELEMENTS(of_gpu); i++)
		call.field[of_gpu[i]] = gpu ? gpu->call.field[of_gpu[i]] : ABSENT;
	call.field[CALL_FUNCTION] =
		call_writer_function(merging->writer, listed->function, strlen(listed->function));
	if (call.field[CALL_FUNCTION] < 0)
		return fail(error, ERROR_INPUT, "more than %d functions, which is the limit",
			    MAX_FUNCTIONS);
	call_writer_add(merging->writer, &call);
	return true;
}

/* Wall times are the CPU replay's, which the timer queries did not disturb. */
static bool
add_frames(Store *store, int64_t cpu_run, Capture *capture, GError **error)
{
	g_autoptr(Cursor) cursor =
		store_stream(store, "schema/store/merge:frames",
			     BIND({ "run", integer_value(cpu_run) }, { "first", integer_value(0) },
				  { "last", integer_value(INT64_MAX) }),
			     error);

	while (cursor && cursor_next(cursor)) {
		Frame frame = frame_blank(value_integer(&cursor->row[0]));

		frame.partial = value_integer(&cursor->row[1]);
		frame.start_ns = value_integer(&cursor->row[3]);
		frame.duration_ns = value_integer(&cursor->row[4]);
		capture_add_frame(capture, &frame);
	}
	return cursor && cursor_finish(cursor, error);
}

static bool
add_tags(Store *store, int64_t from_run, Run *run, GError **error)
{
	g_autoptr(Table) tags = store_query(store, "schema/store/merge:tags",
					    BIND({ "run", integer_value(from_run) }), error);

	for (size_t row = 0; tags && row < tags->rows; row++)
		tags_set(&run->tags, table_text(tags, row, "key"), table_text(tags, row, "value"));
	return tags != NULL;
}

static Capture *
merged_capture(const Table *cpu, const Table *gpu, const Merging *merging)
{
	g_autofree char *hashes =
		g_strjoin(" ", table_text(cpu, 0, "hash"), table_text(gpu, 0, "hash"), NULL);
	ModeFlags flags = mode_flags(table_text(cpu, 0, "mode")) & MODE_LOOPED;

	if (!merging->cpu_lists_all || !merging->gpu_lists_all)
		flags |= MODE_FILTERED;

	Capture *capture = capture_new("merged-profile", RANK_PROFILE, mode_with("merged", flags));

	capture->name = texts_printf(&capture->texts, "CPU of run %" PRId64 ", GPU of run %" PRId64,
				     table_integer(cpu, 0, "id"), table_integer(gpu, 0, "id"));
	capture->hash = hash_bytes(hashes, strlen(hashes));
	capture->has_startup = true;
	capture->span_ns = MAX(table_integer(cpu, 0, "span_ns"), table_integer(gpu, 0, "span_ns"));
	capture_measure(capture, "fps", table_real(cpu, 0, "fps"));
	capture_measure(capture, "frames", table_real(cpu, 0, "frames"));
	return capture;
}

Run *
merge_runs(Store *store, int64_t cpu_run, int64_t gpu_run, GError **error)
{
	g_autoptr(Transaction) snapshot = store_begin_read(store, error);
	g_autoptr(Table) cpu = snapshot ? read_side(store, cpu_run, "CPU", error) : NULL;
	g_autoptr(Table) gpu = cpu ? read_side(store, gpu_run, "GPU", error) : NULL;
	g_autoptr(Run) run = run_new();

	if (!gpu || !check_sides(cpu, gpu, error))
		return NULL;

	Merging merging = { NULL, mode_lists_all_calls(table_text(cpu, 0, "mode")),
			    mode_lists_all_calls(table_text(gpu, 0, "mode")) };
	Capture *capture = merged_capture(cpu, gpu, &merging);

	g_ptr_array_add(run->captures, capture);
	run->labels = labels_of_row(cpu, 0);
	run->captured_at = texts_keep(&run->texts, table_text(cpu, 0, "captured_at"));
	merging.writer = capture_call_writer(capture);
	if (add_tags(store, gpu_run, run, error) && add_tags(store, cpu_run, run, error) &&
	    add_frames(store, cpu_run, capture, error) &&
	    join_calls((StoredRun){ store, cpu_run }, (StoredRun){ store, gpu_run }, 0, INT64_MAX,
		       merge_call, &merging, error) &&
	    capture_finish(capture, error))
		return g_steal_pointer(&run);
	return NULL;
}
