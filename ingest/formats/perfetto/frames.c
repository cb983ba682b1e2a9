#include "frames.h"

#include "../streams.h"
#include "backlog.h"
#include "submits.h"

#include <inttypes.h>

#define MAX_STREAMS 10000

typedef struct {
	uint64_t id;
	Marking marking;
	const Task *process;
	const char *layer;
	int64_t marks;
	const char *name; /* NULL if it is not stored */

	int64_t frames, shown_frames;
	int64_t first_start_ns;
	struct {
		int64_t start_ns, end_ns, number;
		int64_t place; /* among the capture's frames */
	} latest;
} Stream;

typedef struct {
	Stream *stream;
	Stamp end;
	int64_t number;
	bool follows_loss, was_dropped;
} WaitingMark;

struct Frames {
	Import *import;
	GHashTable *of_layers, *of_processes;
	GPtrArray *streams;
	Backlog *marks;
	Submits *submits;

	const Stream *measured;
	GArray *starts_ns, *ends_ns; /* of its frames */
};

Frames *
frames_new(Import *import)
{
	Frames *frames = g_new(Frames, 1);

	*frames = (Frames){
		.import = import,
		.streams = g_ptr_array_new(),
		.marks = backlog_new(import, sizeof(WaitingMark)),
		.submits = submits_new(import),
		.starts_ns = integers_new(),
		.ends_ns = integers_new(),
	};
	return frames;
}

void
frames_free(Frames *frames)
{
	definitions_clear(frames->import, &frames->of_layers);
	definitions_clear(frames->import, &frames->of_processes);
	g_ptr_array_unref(frames->streams);
	backlog_free(frames->marks);
	submits_free(frames->submits);
	g_array_unref(frames->starts_ns);
	g_array_unref(frames->ends_ns);
	g_free(frames);
}

static bool
is_present(Marking marking)
{
	return marking == MARKED_BY_VULKAN_PRESENT || marking == MARKED_BY_EGL_SWAP;
}

static uint64_t
process_stream_id(uint64_t pid, Marking marking)
{
	return pid << 8 | marking;
}

static Stream *
stream_of(Frames *frames, const FrameMark *mark)
{
	Import *import = frames->import;
	Stream *stream = mark->layer ? definition_get(import, &frames->of_layers,
						      (uintptr_t)mark->layer, sizeof(Stream))
				     : definition_get(import, &frames->of_processes,
						      process_stream_id(mark->pid, mark->marking),
						      sizeof(Stream));

	if (!stream->process) {
		stream->marking = mark->marking;
		stream->process = import_task(import, mark->pid);
		stream->layer = mark->layer;
		g_ptr_array_add(frames->streams, stream);
		import_check_limit(import, frames->streams->len, MAX_STREAMS, "streams of frames");
	}
	return stream;
}

void
frames_mark(Frames *frames, const FrameMark *mark)
{
	WaitingMark waiting = { stream_of(frames, mark), mark->end, mark->number,
				mark->follows_loss, mark->was_dropped };

	waiting.stream->marks++;
	backlog_add(frames->marks, is_present(mark->marking) ? mark->end : mark->start, &waiting);
}

void
frames_read_vulkan_event(Frames *frames, const Packet *packet, Message event)
{
	submits_read(frames->submits, packet, event);
}

/* A process's stages and presents mark the same frames. */
static bool
is_outdone(const Frames *frames, const Stream *stream)
{
	for (Marking better = 0; !stream->layer && better < stream->marking; better++)
		if (definition_find(frames->of_processes,
				    process_stream_id(stream->process->id, better)))
			return true;
	return false;
}

static const char *
name_of(const Stream *stream)
{
	const char *program = task_program(stream->process);

	if (stream->layer)
		return intern(stream->layer);
	return intern_printf("%s:%" PRIu64, program ? program : UNKNOWN, stream->process->id);
}

/* A compositor often presents most, but seldom draws most. */
static int
compare_streams(const void *a, const void *b)
{
	const Stream *x = *(Stream *const *)a, *y = *(Stream *const *)b;

	if ((x->marking == MARKED_BY_DISPLAY) != (y->marking == MARKED_BY_DISPLAY))
		return COMPARE(x->marking, y->marking);
	if (x->process->stages != y->process->stages)
		return COMPARE(y->process->stages, x->process->stages);
	if (x->marking != y->marking && !(is_present(x->marking) && is_present(y->marking)))
		return COMPARE(x->marking, y->marking);
	return COMPARE(y->marks, x->marks);
}

/* Leaves the streams that are stored, named, with the likeliest to be meant first. */
static void
settle_streams(Frames *frames)
{
	for (guint i = frames->streams->len; i-- > 0;) {
		Stream *stream = frames->streams->pdata[i];

		if (is_outdone(frames, stream))
			g_ptr_array_remove_index(frames->streams, i);
		else
			stream->name = name_of(stream);
	}
	g_ptr_array_sort(frames->streams, compare_streams);
}

static bool
is_called(const Stream *stream, const char *process)
{
	int64_t pid;

	return same_text(stream->name, process) ||
	       same_text(task_program(stream->process), process) ||
	       (parse_integer(process, &pid) && (uint64_t)pid == stream->process->id);
}

static bool
choose_stream(Frames *frames, const Reading *reading, GError **error)
{
	const char *process = reading->options->process;
	Capture *capture = frames->import->capture;
	g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(StreamChoice));
	guint place;

	for (guint i = 0; i < frames->streams->len; i++) {
		const Stream *stream = frames->streams->pdata[i];
		StreamChoice choice = { stream->name, intern(task_program(stream->process)),
					stream->marks, process && is_called(stream, process) };

		g_array_append_val(choices, choice);
	}
	if (!measure_stream(capture, choices, reading, &place, error))
		return false;

	Stream *chosen = frames->streams->pdata[place];

	if (choices->len == 1 && !chosen->layer)
		capture->stream = chosen->name = intern("");
	frames->measured = chosen;
	return true;
}

static void
add_frame(Frames *frames, Stream *stream, Frame *frame, int64_t end_ns)
{
	Capture *capture = frames->import->capture;

	frame->stream = stream->name;
	frame->frame = stream->frames++;
	if (frame->frame == 0)
		stream->first_start_ns = frame->start_ns;
	stream->latest.start_ns = frame->start_ns;
	stream->latest.end_ns = end_ns;
	stream->latest.place = capture->frame_count;
	if (capture_add_frame(capture, frame) && stream == frames->measured) {
		integers_add(frames->starts_ns, frame->start_ns);
		integers_add(frames->ends_ns, end_ns);
	}
}

static bool
follows_latest(const Stream *stream, const WaitingMark *mark)
{
	if (!stream->frames || mark->follows_loss)
		return false;
	return mark->number == ABSENT || mark->number - 1 == stream->latest.number;
}

/* The stage covers only the GPU's part of a frame, which lasts until the next one starts. */
static void
add_stage(Frames *frames, const WaitingMark *mark, int64_t start_ns, int64_t end_ns)
{
	Stream *stream = mark->stream;
	Frame frame = frame_blank(0);

	/* Each of a process's queues may have a stage for the same frame. */
	if (stream->frames && mark->number != ABSENT && mark->number == stream->latest.number) {
		stream->latest.end_ns = MAX(stream->latest.end_ns, end_ns);
		if (stream == frames->measured)
			g_array_index(frames->ends_ns, int64_t, stream->frames - 1) =
				stream->latest.end_ns;
		return;
	}
	if (follows_latest(stream, mark))
		capture_set_frame_duration(frames->import->capture, stream->latest.place,
					   start_ns - stream->latest.start_ns);
	frame.start_ns = start_ns;
	frame.partial = mark->follows_loss;
	stream->latest.number = mark->number;
	add_frame(frames, stream, &frame, end_ns);
}

static void
add_present(Frames *frames, const WaitingMark *mark, int64_t end_ns)
{
	Stream *stream = mark->stream;
	Frame frame = frame_blank(0);

	frame.partial = !follows_latest(stream, mark);
	if (!frame.partial) {
		frame.start_ns = stream->latest.end_ns;
		frame.duration_ns = end_ns - frame.start_ns;
	}
	add_frame(frames, stream, &frame, end_ns);
}

static void
add_from_timeline(Frames *frames, const WaitingMark *mark, int64_t start_ns, int64_t end_ns)
{
	Frame frame = frame_blank(0);

	frame.start_ns = start_ns;
	frame.duration_ns = end_ns - start_ns;
	/* One frame alone has no rate, and would be given the inverse of its duration. */
	frame.partial = mark->stream->marks == 1;
	if (mark->stream->frames && !mark->was_dropped)
		mark->stream->shown_frames++;
	add_frame(frames, mark->stream, &frame, end_ns);
}

static void
take_mark(void *data, int64_t start_ns, const void *record)
{
	Frames *frames = data;
	const WaitingMark *mark = record;
	int64_t end_ns = clocks_convert(frames->import->clocks, mark->end);

	if (!mark->stream->name || end_ns == ABSENT)
		return;
	if (mark->stream->marking == MARKED_BY_STAGE)
		add_stage(frames, mark, start_ns, end_ns);
	else if (is_present(mark->stream->marking))
		add_present(frames, mark, end_ns);
	else
		add_from_timeline(frames, mark, start_ns, end_ns);
}

/* A timeline's frames overlap or leave gaps, so their durations do not give the rate. */
static void
measure_rate(Capture *capture, const Stream *stream)
{
	double seconds = (double)(stream->latest.start_ns - stream->first_start_ns) / NS_PER_SECOND;

	if (seconds > 0)
		capture_measure(capture, "fps", (double)stream->shown_frames / seconds);
}

bool
frames_finish(Frames *frames, const Reading *reading, GError **error)
{
	if (!frames->streams->len)
		return true;
	settle_streams(frames);
	if (!choose_stream(frames, reading, error) ||
	    !backlog_replay(frames->marks, take_mark, frames, error))
		return false;

	const Stream *measured = frames->measured;

	if (measured->layer)
		measure_rate(frames->import->capture, measured);
	return !is_present(measured->marking) ||
	       submits_gather(frames->submits, (uint32_t)measured->process->id, error);
}

static int64_t
frame_around(const Frames *frames, int64_t time_ns)
{
	size_t started = integers_count_below(frames->starts_ns, time_ns + 1);

	if (!started || time_ns > integer_at(frames->ends_ns, started - 1))
		return ABSENT;
	return (int64_t)started - 1;
}

static int64_t
frame_presented_after(const Frames *frames, int64_t time_ns)
{
	size_t presented = integers_count_below(frames->ends_ns, time_ns);

	return time_ns != ABSENT && presented < frames->ends_ns->len ? (int64_t)presented : ABSENT;
}

int64_t
frames_find(const Frames *frames, uint32_t pid, int64_t start_ns, int64_t submission)
{
	const Stream *measured = frames->measured;

	if (!measured || measured->layer || measured->process->id != pid)
		return ABSENT;
	if (measured->marking == MARKED_BY_STAGE)
		return frame_around(frames, start_ns);
	return frame_presented_after(frames, submits_find(frames->submits, submission, start_ns));
}
