#include "presents.h"

#include "machine.h"

/* The numbers of fields, by message. */
enum {
	TRACK_ID = 1,
	TRACK_PARENT = 5,

	EVENT_TYPE = 9,
	EVENT_NAME_ID = 10,
	EVENT_TRACK = 11,
	EVENT_NAME = 23,
};

enum {
	SLICE_BEGIN = 1,
	SLICE_END = 2,
};

typedef struct {
	uint64_t id;
	uint32_t pid;
} Track;

typedef struct {
	uint64_t track;
	Marking marking;
	int64_t open_slices; /* itself and those within it */
} OpenPresent;

typedef struct {
	uint64_t type, track, name_id;
	Message name;
} TrackEvent;

static const struct {
	const char *name;
	Marking marking;
} functions[] = {
	{ "wsi_QueuePresentKHR", MARKED_BY_VULKAN_PRESENT },
	{ "eglSwapBuffers", MARKED_BY_EGL_SWAP },
};

void
presents_release(Presents *presents)
{
	definitions_clear(presents->import, &presents->tracks);
}

static uint32_t
pid_of_track(const Presents *presents, uint64_t id)
{
	const Track *track = definition_find(presents->tracks, id);

	return track ? track->pid : 0;
}

void
presents_read_track(Presents *presents, Message descriptor)
{
	uint32_t pid = machine_read_track(presents->import, descriptor);

	if (!pid)
		pid = pid_of_track(presents, message_integer(descriptor, TRACK_PARENT));
	if (!pid)
		return;

	Track *track = definition_get(presents->import, &presents->tracks,
				      message_integer(descriptor, TRACK_ID), sizeof(Track));

	track->pid = pid;
}

static TrackEvent
decode_event(const Sequence *sequence, Message message)
{
	TrackEvent event = { .track = sequence->default_track };

	for (WireField field; message_next(&message, &field);) {
		if (field.number == EVENT_TYPE)
			event.type = field_integer(&field);
		else if (field.number == EVENT_TRACK)
			event.track = field_integer(&field);
		else if (field.number == EVENT_NAME_ID)
			event.name_id = field_integer(&field);
		else if (field.number == EVENT_NAME)
			event.name = field_content(&field);
	}
	return event;
}

static void
begin_if_present(Presents *presents, Sequence *sequence, const TrackEvent *event)
{
	const char *name = sequence_event_name(sequence, event->name_id);

	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
		if (same_text(name, functions[i].name) ||
		    message_equals(event->name, functions[i].name)) {
			OpenPresent *present = definition_get(
				presents->import, &sequence->tables[TABLE_OPEN_PRESENTS],
				event->track, sizeof(OpenPresent));

			present->marking = functions[i].marking;
			present->open_slices = 1;
		}
	}
}

/* A present submits the last of its frame's work, so the frame ends when it returns. */
static void
end_present(Presents *presents, const Packet *packet, const OpenPresent *present)
{
	frames_mark(presents->frames,
		    &(FrameMark){
			    .marking = present->marking,
			    .pid = packet_pid(packet, pid_of_track(presents, present->track)),
			    .end = packet->stamp,
			    .number = ABSENT,
			    .follows_loss = sequence_end_frame(packet->sequence),
		    });
	definition_remove(presents->import, packet->sequence->tables[TABLE_OPEN_PRESENTS],
			  present->track);
}

void
presents_read_event(Presents *presents, const Packet *packet, Message message)
{
	TrackEvent event = decode_event(packet->sequence, message);
	OpenPresent *present =
		definition_find(packet->sequence->tables[TABLE_OPEN_PRESENTS], event.track);

	if (event.type == SLICE_BEGIN && !present)
		begin_if_present(presents, packet->sequence, &event);
	else if (event.type == SLICE_BEGIN)
		present->open_slices++;
	else if (event.type == SLICE_END && present && --present->open_slices == 0)
		end_present(presents, packet, present);
}
