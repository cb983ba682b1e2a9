#include "timeline.h"

#define DISPLAY_LAYER "(display)"

/* The numbers of fields, by message. */
enum {
	EXPECTED_DISPLAY_FRAME = 1,
	ACTUAL_DISPLAY_FRAME = 2,
	EXPECTED_SURFACE_FRAME = 3,
	ACTUAL_SURFACE_FRAME = 4,
	FRAME_END = 5,

	FRAME_COOKIE = 1,
	SURFACE_PID = 4,
	SURFACE_LAYER = 5,
	SURFACE_PRESENT_TYPE = 6,
};

#define PRESENT_DROPPED 4

typedef struct {
	uint64_t cookie;
	bool has_start, has_end;
	FrameMark mark; /* a prediction's has no layer */
} Pairing;

void
timeline_release(Timeline *timeline)
{
	definitions_clear(timeline->import, &timeline->unpaired);
}

static void
describe_surface(Import *import, Message surface, FrameMark *mark)
{
	const char *layer = import_name(import, message_part(surface, SURFACE_LAYER));

	mark->marking = MARKED_BY_LAYER;
	mark->layer = layer ? layer : UNKNOWN;
	mark->pid = (uint32_t)message_integer(surface, SURFACE_PID);
	mark->was_dropped = message_integer(surface, SURFACE_PRESENT_TYPE) == PRESENT_DROPPED;
}

static void
take_half(Timeline *timeline, const Packet *packet, uint32_t kind, Message half)
{
	Pairing *pairing = definition_get(timeline->import, &timeline->unpaired,
					  message_integer(half, FRAME_COOKIE), sizeof(Pairing));
	FrameMark *mark = &pairing->mark;

	if (kind == FRAME_END) {
		pairing->has_end = true;
		mark->end = packet->stamp;
	} else {
		pairing->has_start = true;
		mark->start = packet->stamp;
	}
	if (kind == ACTUAL_SURFACE_FRAME) {
		describe_surface(timeline->import, half, mark);
	} else if (kind == ACTUAL_DISPLAY_FRAME) {
		mark->marking = MARKED_BY_DISPLAY;
		mark->layer = DISPLAY_LAYER;
	}
	if (!pairing->has_start || !pairing->has_end)
		return;
	if (mark->layer)
		frames_mark(timeline->frames, mark);
	definition_remove(timeline->import, timeline->unpaired, pairing->cookie);
}

void
timeline_read(Timeline *timeline, const Packet *packet, Message event)
{
	WireField field;

	if (message_next(&event, &field) && field.number <= FRAME_END)
		take_half(timeline, packet, field.number, field_content(&field));
}

static void
count_if_actual(void *data, G_GNUC_UNUSED void *value, void *capture)
{
	const Pairing *pairing = data;

	capture_diagnose(capture, "unfinished_frames", pairing->mark.layer != NULL,
			 "frames of the timeline that have no end were skipped");
}

void
timeline_finish(Timeline *timeline)
{
	if (timeline->unpaired)
		g_hash_table_foreach(timeline->unpaired, count_if_actual,
				     timeline->import->capture);
}
