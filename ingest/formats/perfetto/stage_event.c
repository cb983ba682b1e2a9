#include "stage_event.h"

#include "../mesa/shader_hashes.h"

/* The numbers of fields, by message. */
enum {
	EXTRA_NAME = 1,
	EXTRA_VALUE = 2,

	STAGE_EVENT_ID = 1,
	STAGE_DURATION = 2,
	STAGE_LISTED_QUEUE = 3,
	STAGE_LISTED_KIND = 4,
	STAGE_CONTEXT = 5,
	STAGE_EXTRA = 6,
	STAGE_LISTS = 7,
	STAGE_SUBMISSION = 10,
	STAGE_GPU = 11,
	STAGE_INTERNED_QUEUE = 13,
	STAGE_INTERNED_KIND = 14,
	STAGE_NAME = 17,
	STAGE_NAME_ID = 20,
};

static void
decode_extra(StageEvent *event, Message extra)
{
	Message name = { 0 }, value = { 0 };

	for (WireField field; message_next(&extra, &field);) {
		if (field.number == EXTRA_NAME)
			name = field_content(&field);
		else if (field.number == EXTRA_VALUE)
			value = field_content(&field);
	}
	if (names_shader((const char *)name.data, name.size) &&
	    is_shader_hash((const char *)value.data, value.size))
		event->shader = value;
	else if (message_equals(name, "frame"))
		event->frame = value;
}

/* An interned id goes before a listed one, whichever comes first. */
static void
refer(Reference *reference, SequenceTable table, const WireField *field)
{
	if (reference->table != TABLE_SPECIFICATIONS)
		*reference = (Reference){ table, field_integer(field) };
}

static void
decode_field(StageEvent *event, const WireField *field)
{
	switch (field->number) {
	case STAGE_EVENT_ID:
		event->is_event = true;
		break;
	case STAGE_DURATION:
		event->duration_ns = field_integer(field);
		break;
	case STAGE_LISTED_QUEUE:
		refer(&event->queue, TABLE_LISTED_QUEUES, field);
		break;
	case STAGE_LISTED_KIND:
		refer(&event->kind, TABLE_LISTED_STAGES, field);
		break;
	case STAGE_INTERNED_QUEUE:
		refer(&event->queue, TABLE_SPECIFICATIONS, field);
		break;
	case STAGE_INTERNED_KIND:
		refer(&event->kind, TABLE_SPECIFICATIONS, field);
		break;
	case STAGE_CONTEXT:
		event->context = field_integer(field);
		break;
	case STAGE_EXTRA:
		decode_extra(event, field_content(field));
		break;
	case STAGE_LISTS:
		event->lists = field_content(field);
		break;
	case STAGE_SUBMISSION:
		event->submission = (uint32_t)field_integer(field);
		break;
	case STAGE_GPU:
		event->gpu = (uint32_t)field_integer(field);
		break;
	case STAGE_NAME:
		event->name = field_content(field);
		break;
	case STAGE_NAME_ID:
		event->name_id = field_integer(field);
		break;
	default:
		break;
	}
}

StageEvent
stage_event_decode(Message message)
{
	StageEvent event = { .submission = ABSENT,
			     .queue.table = TABLE_LISTED_QUEUES,
			     .kind.table = TABLE_LISTED_STAGES };

	for (WireField field; message_next(&message, &field);)
		decode_field(&event, &field);
	return event;
}
