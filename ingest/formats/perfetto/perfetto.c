/* Reads a Perfetto trace, by handing each packet to the part that understands it. */
#include "ftrace.h"
#include "machine.h"
#include "packets.h"
#include "presents.h"
#include "specifications.h"
#include "stages.h"
#include "timeline.h"

#define ADVICE                                                                                     \
	"record gpu.renderstages, gpu.counters, Android's frame timeline or a driver's requests"

typedef struct {
	Trace *trace; /* owns the capture */
	Import import;
	GHashTable *sequences;
	Frames *frames;
	Stages *stages;
	Counters *counters;
	Ftrace *ftrace;
	Presents presents;
	Timeline timeline;
} Perfetto;

static void
perfetto_init(Perfetto *reader)
{
	Import *import = &reader->import;

	*reader = (Perfetto){ .trace = trace_new("perfetto") };
	import_init(import, trace_capture(reader->trace));
	reader->frames = frames_new(import);
	reader->stages = stages_new(import, reader->frames);
	reader->counters = counters_new(import);
	reader->ftrace = ftrace_new(import, reader->trace, reader->counters);
	reader->presents = (Presents){ import, reader->frames };
	reader->timeline = (Timeline){ import, reader->frames };
}

static void
perfetto_release(Perfetto *reader)
{
	timeline_release(&reader->timeline);
	presents_release(&reader->presents);
	ftrace_free(reader->ftrace);
	counters_free(reader->counters);
	stages_free(reader->stages);
	frames_free(reader->frames);
	sequences_clear(&reader->import, &reader->sequences);
	import_release(&reader->import);
	trace_free(reader->trace);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Perfetto, perfetto_release)

static void
read_interned(Perfetto *reader, Sequence *sequence, Message interned)
{
	sequence_read_event_names(&reader->import, sequence, interned);
	specifications_read_interned(&reader->import, sequence, interned);
	counters_read_interned(reader->counters, sequence, interned);
}

static void
read_payload(Perfetto *reader, const Packet *packet, PayloadKind kind, Message payload)
{
	switch (kind) {
	case PAYLOAD_RENDER_STAGE:
		stages_read(reader->stages, packet, payload);
		break;
	case PAYLOAD_COUNTERS:
		counters_read(reader->counters, packet, payload);
		break;
	case PAYLOAD_GPU_FREQUENCY:
		counters_read_frequency(reader->counters, packet, payload);
		break;
	case PAYLOAD_FTRACE:
		ftrace_read(reader->ftrace, payload);
		break;
	case PAYLOAD_FRAME_TIMELINE:
		timeline_read(&reader->timeline, packet, payload);
		break;
	case PAYLOAD_TRACK_DESCRIPTOR:
		presents_read_track(&reader->presents, payload);
		break;
	case PAYLOAD_TRACK_EVENT:
		presents_read_event(&reader->presents, packet, payload);
		break;
	case PAYLOAD_VULKAN_EVENT:
		frames_read_vulkan_event(reader->frames, packet, payload);
		break;
	case PAYLOAD_CLOCK_SNAPSHOT:
		clocks_read_snapshot(reader->import.clocks, (uint32_t)packet->sequence->id,
				     payload);
		break;
	case PAYLOAD_PROCESS_TREE:
		machine_read_process_tree(&reader->import, payload);
		break;
	case PAYLOAD_SYSTEM_INFO:
		machine_read_system(&reader->import, payload);
		break;
	case PAYLOAD_GPU_INFO:
		machine_read_gpus(&reader->import, payload);
		break;
	default:
		break;
	}
}

static void
take_packet(void *data, const RawPacket *raw)
{
	Perfetto *reader = data;
	Packet packet;

	if (!sequences_enter(&reader->import, &reader->sequences, &raw->header, &packet)) {
		capture_diagnose(reader->import.capture, "unresolved_packets",
				 raw->kind != PAYLOAD_NONE,
				 "packets that need definitions which were lost were skipped");
		return;
	}
	if (raw->interned.data)
		read_interned(reader, packet.sequence, raw->interned);
	read_payload(reader, &packet, raw->kind, raw->payload);
}

static bool
fill_capture(Perfetto *reader, const Reading *reading, GError **error)
{
	clocks_resolve(reader->import.clocks);
	timeline_finish(&reader->timeline);
	return frames_finish(reader->frames, reading, error) &&
	       stages_finish(reader->stages, error) && ftrace_finish(reader->ftrace, error) &&
	       counters_finish(reader->counters, error);
}

/* A trace whose best is its requests stays a kernel trace, and compares with a trace.dat. */
static void
classify(Capture *capture, bool has_requests)
{
	bool has_rendering = capture->work_count || capture->frame_count;

	if (has_requests && !has_rendering)
		return;
	capture->mode = intern("perfetto");
	capture->rank = has_rendering ? RANK_FRAME_LOG : RANK_MONITOR;
	capture->span_ns = ABSENT; /* the kernel's events may cover only a part */
}

static bool
has_more_than_requests(const Capture *capture)
{
	return capture->work_count || capture->frame_count ||
	       capture_records(capture, &sample_records);
}

static bool
add_capture(Trace *trace, Reading *reading, GError **error)
{
	Capture *capture = trace_capture(trace);
	bool has_requests = trace_end(trace);

	if (!trace_is_refused(trace)) {
		if (!has_requests && !has_more_than_requests(capture))
			return fail_on_empty_trace(capture, reading->input, ADVICE, error);
		if (has_requests && !trace_add_results(trace, error))
			return false;
	}
	classify(capture, has_requests);
	return reading_add(reading, trace_take_capture(trace), error);
}

static bool
read_perfetto(Reading *reading, GError **error)
{
	g_auto(Perfetto) reader;

	perfetto_init(&reader);
	return packets_read(reading->input, reader.import.capture, take_packet, &reader, error) &&
	       fill_capture(&reader, reading, error) && add_capture(reader.trace, reading, error);
}

const Format perfetto_format = { "perfetto", packets_recognise, read_perfetto };
