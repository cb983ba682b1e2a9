/* A run's frames, calls, GPU work, requests and counters on one time axis. */
#include "trace_writer.h"

#include "framehouse/export.h"
#include "framehouse/request_phases.h"
#include "framehouse/shown_run.h"
#include "framehouse/work_stream.h"

#include <inttypes.h>

typedef struct {
	const ShownRun *run;
	FrameRange frames;
	TraceWriter *writer;
	GArray *frame_starts_ns; /* of the measured frames, by number; ABSENT if not known */
	int64_t from_ns, to_ns;	 /* the time of the frames asked for */
	int64_t call_offset_ns, longest_call_ns;
	int64_t untimed_calls, impossible_times;
} TraceExport;

/* ABSENT if either is, or if the sum does not fit. */
static int64_t
later_by(int64_t time_ns, int64_t ns)
{
	int64_t sum;

	if (time_ns == ABSENT || ns == ABSENT || __builtin_add_overflow(time_ns, ns, &sum))
		return ABSENT;
	return sum;
}

/* The columns of the statement "frames". */
enum {
	CAPTURE,
	STREAM,
	FRAME,
	PARTIAL,
	IMPOSSIBLE,
	START,
	OFFSET,
	NEXT,
	WALL,
	CPU,
	GPU,
	CALLS,
	DRAWS,
	PIXELS
};

/* Swaps and calls are timed apart, so a frame is drawn no further than the next one's start. */
static int64_t
drawn_length(const Value *frame)
{
	int64_t length = value_integer(&frame[WALL]), room;

	if (length == ABSENT)
		length = MAX(value_integer(&frame[CPU]), value_integer(&frame[GPU]));
	if (length < 0 || frame[IMPOSSIBLE].integer)
		return ABSENT;
	if (frame[START].null || frame[NEXT].null ||
	    __builtin_sub_overflow(frame[NEXT].integer, frame[START].integer, &room) || room <= 0)
		return length;
	return MIN(length, room);
}

static void
write_frame(TraceExport *trace, const char *track, const Value *frame, int64_t start_ns,
	    int64_t length)
{
	g_autofree char *name = g_strdup_printf("frame %" PRId64 "%s", frame[FRAME].integer,
						frame[PARTIAL].integer ? " (partial)" : "");

	trace_slice(trace->writer, track, name, start_ns, length,
		    BIND({ "frame", frame[FRAME] }, { "duration_ns", frame[WALL] },
			 { "cpu_ns", frame[CPU] }, { "gpu_ns", frame[GPU] },
			 { "calls", frame[CALLS] }, { "draws", frame[DRAWS] },
			 { "pixels", frame[PIXELS] }));
}

/* The range is of the measured stream's frames. Those of other streams are chosen by their time. */
static bool
is_wanted(const TraceExport *trace, bool measured, int64_t frame, int64_t start_ns)
{
	if (measured)
		return frame >= trace->frames.first && frame <= trace->frames.last;
	return is_all_frames(trace->frames) ||
	       (start_ns >= trace->from_ns && start_ns <= trace->to_ns);
}

static bool
write_frames(TraceExport *trace, GError **error)
{
	g_autoptr(Cursor) cursor = store_stream(trace->run->store, "present/export/trace:frames",
						BIND_RUN(trace->run), error);
	g_autofree char *track = NULL;
	int64_t streams = 0, end_ns = 0;

	while (cursor && cursor_next(cursor)) {
		const Value *frame = cursor->row;
		int64_t length = drawn_length(frame);

		if (frame[FRAME].integer == 0 || !track) {
			g_free(track);
			track = g_strdup_printf("frames%s%s", *frame[STREAM].text ? " of " : "",
						frame[STREAM].text);
			end_ns = frame[OFFSET].integer;
			streams++;
		}

		int64_t start_ns = frame[START].null
					   ? end_ns
					   : later_by(frame[START].integer, frame[OFFSET].integer);
		bool placed = later_by(start_ns, length) != ABSENT;
		bool measured = streams == 1;
		bool wanted = is_wanted(trace, measured, frame[FRAME].integer, start_ns);

		if (placed)
			end_ns = start_ns + length;
		if (wanted && frame[IMPOSSIBLE].integer)
			trace->impossible_times++;
		if (measured)
			integers_add(trace->frame_starts_ns, placed ? start_ns : ABSENT);
		if (measured && placed && wanted) {
			trace->from_ns = MIN(trace->from_ns, start_ns);
			trace->to_ns = MAX(trace->to_ns, end_ns);
		}
		if (placed && wanted)
			write_frame(trace, track, frame, start_ns, length);
	}
	if (is_all_frames(trace->frames)) {
		trace->from_ns = -INT64_MAX;
		trace->to_ns = INT64_MAX;
	}
	return cursor && cursor_finish(cursor, error);
}

/* Returns whether the call has a start and a length on this clock. */
static bool
write_call_on(TraceExport *trace, const char *track, const Call *call, const char *function,
	      CallField start, CallField length)
{
	const int64_t *field = call->field;
	int64_t start_ns = later_by(field[start], trace->call_offset_ns);

	if (start_ns == ABSENT || field[length] == ABSENT)
		return false;
	if (!is_possible_time(field[length], trace->longest_call_ns))
		trace->impossible_times++;
	else
		trace_slice(trace->writer, track, function, start_ns, field[length],
			    BIND({ "call_no", integer_value(field[CALL_NO]) },
				 { "frame", integer_value(field[CALL_FRAME]) },
				 { "program", integer_value(field[CALL_PROGRAM]) },
				 { "pixels", integer_value(field[CALL_PIXELS]) }));
	return true;
}

static bool
write_call(const Call *call, const char *function, void *data, G_GNUC_UNUSED GError **error)
{
	TraceExport *trace = data;
	bool cpu =
		write_call_on(trace, "calls on the CPU", call, function, CALL_CPU_START, CALL_CPU);
	bool gpu =
		write_call_on(trace, "calls on the GPU", call, function, CALL_GPU_START, CALL_GPU);

	trace->untimed_calls += !cpu && !gpu;
	return true;
}

static bool
write_calls(TraceExport *trace, GError **error)
{
	g_autoptr(Table) profile = store_query(trace->run->store, "present/export/trace:profile",
					       BIND_RUN(trace->run), error);

	if (!profile || !profile->rows)
		return profile != NULL;

	trace->call_offset_ns = table_integer(profile, 0, "clock_offset_ns");
	trace->longest_call_ns = longest_possible_call(table_integer(profile, 0, "span_ns"));
	return store_each_call(trace->run->store, trace->run->id, trace->frames.first,
			       trace->frames.last, write_call, trace, error);
}

static bool
write_work(TraceExport *trace, GError **error)
{
	g_autoptr(Cursor) cursor =
		stream_work(trace->run->store, trace->run->id, trace->frames, error);

	while (cursor && cursor_next(cursor)) {
		const Value *item = cursor->row;
		const char *queue = item[WORK_QUEUE].text;
		g_autofree char *track = g_strconcat("GPU work", *queue ? " on " : "", queue, NULL);

		trace_nested_slice(
			trace->writer, track, item[WORK_KIND].text, item[WORK_START].integer,
			item[WORK_DURATION].integer,
			BIND({ "frame", item[WORK_FRAME] }, { "label", item[WORK_LABEL] },
			     { "shader", item[WORK_SHADER] }, { "self_ns", item[WORK_SELF] }));
	}
	return cursor && cursor_finish(cursor, error);
}

/* A request runs on a real engine, and spends the rest of its life where it was queued. */
static void
write_phase(TraceExport *trace, const Value *phase)
{
	static const char *const names[] = { "in flight", "queued", "runnable", "running",
					     "waited for" };
	const char *real = value_text(&phase[PHASE_ENGINE]),
		   *virtual = value_text(&phase[PHASE_VIRTUAL_ENGINE]);
	const char *process = value_text(&phase[PHASE_PROCESS]);
	Phase kind = (Phase)phase[PHASE_KIND].integer;
	const char *engine = virtual && (kind != PHASE_RUNNING || !real) ? virtual : real;
	g_autofree char *track = g_strconcat(engine ? engine : UNKNOWN, " ", names[kind], NULL);

	trace_slice(trace->writer, track, process ? process : "request",
		    value_integer(&phase[PHASE_START]), value_integer(&phase[PHASE_DURATION]),
		    BIND({ "context", phase[PHASE_CONTEXT] }, { "seqno", phase[PHASE_SEQNO] },
			 { "virtual_engine", phase[PHASE_VIRTUAL_ENGINE] }));
}

static bool
write_requests(TraceExport *trace, GError **error)
{
	g_autoptr(Cursor) cursor = stream_request_phases(trace->run->store, trace->run->id,
							 trace->from_ns, trace->to_ns, error);

	while (cursor && cursor_next(cursor))
		write_phase(trace, cursor->row);
	return cursor && cursor_finish(cursor, error);
}

static Cursor *
stream_window(const TraceExport *trace, const char *statement, GError **error)
{
	return store_stream(trace->run->store, statement,
			    BIND({ "run", integer_value(trace->run->id) },
				 { "first_frame", integer_value(trace->frames.first) },
				 { "last_frame", integer_value(trace->frames.last) },
				 { "from_ns", integer_value(trace->from_ns) },
				 { "to_ns", integer_value(trace->to_ns) }),
			    error);
}

static bool
write_counters(TraceExport *trace, GError **error)
{
	g_autoptr(Cursor) cursor = stream_window(trace, "present/export/trace:counters", error);

	while (cursor && cursor_next(cursor)) {
		size_t frame = (size_t)cursor->row[0].integer;

		if (frame < trace->frame_starts_ns->len &&
		    integer_at(trace->frame_starts_ns, frame) != ABSENT)
			trace_counter(trace->writer, cursor->row[1].text,
				      integer_at(trace->frame_starts_ns, frame),
				      value_real(&cursor->row[2]));
	}
	return cursor && cursor_finish(cursor, error);
}

static bool
write_samples(TraceExport *trace, GError **error)
{
	g_autoptr(Cursor) cursor = stream_window(trace, "present/export/trace:samples", error);

	while (cursor && cursor_next(cursor)) {
		const char *source = cursor->row[1].text;
		g_autofree char *name =
			g_strconcat(cursor->row[0].text, *source ? " " : "", source, NULL);

		trace_counter(trace->writer, name, cursor->row[2].integer,
			      value_real(&cursor->row[3]));
	}
	return cursor && cursor_finish(cursor, error);
}

static bool
fail_empty(const TraceExport *trace, GError **error)
{
	guint frames = trace->frame_starts_ns->len;

	if (frames && trace->frames.first >= frames)
		return fail(error, ERROR_USAGE, "the frames of %s go from 0 to %u",
			    trace->run->name, frames - 1);
	return shown_run_lacks(
		trace->run, is_all_frames(trace->frames) ? "times" : "timed frames",
		"the output of 'glretrace --pcpu --pgpu', a kernel trace or a monitor's log",
		error);
}

static bool
write_events(TraceExport *trace, GError **error)
{
	g_array_set_size(trace->frame_starts_ns, 0);
	trace->from_ns = INT64_MAX;
	trace->to_ns = -INT64_MAX;
	trace->untimed_calls = trace->impossible_times = 0;
	return write_frames(trace, error) && write_calls(trace, error) &&
	       write_work(trace, error) && write_requests(trace, error) &&
	       write_counters(trace, error) && write_samples(trace, error);
}

bool
export_trace(const Selection *selection, FrameRange frames, FILE *out, Table *remarks,
	     GError **error)
{
	g_auto(ShownRun) run = { 0 };

	if (!shown_run_open(selection, &run, remarks, error))
		return false;

	g_autoptr(TraceWriter) writer = trace_writer_new(run.title);
	g_autoptr(GArray) starts = integers_new();
	TraceExport trace = {
		.run = &run, .frames = frames, .writer = writer, .frame_starts_ns = starts
	};

	if (!write_events(&trace, error))
		return false;

	uint64_t shift_ns = trace_writer_start(writer, out);

	if (!write_events(&trace, error))
		return false;
	if (!trace_writer_finish(writer))
		return fail_empty(&trace, error);
	if (shift_ns)
		table_note(remarks,
			   "times are %" PRIu64
			   " ns later than on the run's clock, so that none is negative",
			   shift_ns);
	if (trace.untimed_calls)
		table_note(remarks, "left out %" PRId64 " call%s without a start time",
			   trace.untimed_calls, plural(trace.untimed_calls));
	if (trace.impossible_times)
		table_warn(remarks, "left out %" PRId64 " impossible time%s",
			   trace.impossible_times, plural(trace.impossible_times));
	if (run.pruned)
		table_warn(remarks, "%s was pruned, so only its frames are left", run.name);
	return true;
}
