#include "ftrace_layouts.h"

#define SPELLED_OUT_EVENT 327
#define FIRST_DESCRIBED_EVENT 65536

/* The numbers of fields, by message. */
enum {
	SPELLED_NAME = 1,
	SPELLED_MEMBER = 2,

	MEMBER_NAME = 1,
	MEMBER_TEXT = 3,
	MEMBER_SIGNED = 4,
	MEMBER_UNSIGNED = 5,

	DESCRIPTOR_NUMBER = 1,
	DESCRIPTOR_TYPE = 2,
	TYPE_NAME = 1,
	TYPE_MEMBER = 2,

	DESCRIBED_NAME = 1,
	DESCRIBED_NUMBER = 3,
};

typedef struct {
	uint64_t number;
	const EventType *type;		     /* NULL for one that is of no use */
	uint64_t members[MAX_FIELD_SOURCES]; /* the number for each source, or 0 */
} Layout;

static const struct {
	uint32_t number;
	const char *name;
	const char *members[8]; /* by their numbers */
} fixed_layouts[] = {
	{ 409, "drm_vblank_event", { [1] = "crtc", "high_prec", "seq", "time" } },
	{ 411, "drm_sched_job", { [1] = "entity", "fence", [4] = "id", [6] = "name" } },
	{ 412, "drm_run_job", { [1] = "entity", "fence", [4] = "id", [6] = "name" } },
	{ 413, "drm_sched_process_job", { [1] = "fence" } },
	{ 416, "dma_fence_signaled", { [1] = "context", [3] = "seqno" } },
	{ 534, "adreno_cmdbatch_queued", { [1] = "id", "timestamp" } },
	{ 535, "adreno_cmdbatch_submitted", { [1] = "id", "timestamp" } },
	{ 536, "adreno_cmdbatch_sync", { [1] = "id", "timestamp", "ticks" } },
	{ 537, "adreno_cmdbatch_retired", { [1] = "id", "timestamp", [6] = "start", "retire" } },
	{ 592, "drm_sched_job_done", { [1] = "fence_context", "fence_seqno" } },
	{ 593,
	  "drm_sched_job_queue",
	  { [1] = "name", [4] = "dev", "fence_context", "fence_seqno" } },
	{ 594, "drm_sched_job_run", { [1] = "name", [4] = "dev", "fence_context", "fence_seqno" } },
};

static Layout *
add_layout(Layouts *layouts, uint64_t number, const char *name)
{
	Layout *layout =
		definition_get(layouts->import, &layouts->by_number, number, sizeof(Layout));

	*layout = (Layout){ number, name ? find_event_type(name) : NULL };
	return layout;
}

static void
number_member(Layout *layout, const char *member, uint64_t number)
{
	for (size_t i = 0; layout->type && layout->type->sources[i].member; i++)
		if (same_text(layout->type->sources[i].member, member))
			layout->members[i] = number;
}

void
layouts_init(Layouts *layouts, Import *import)
{
	*layouts = (Layouts){ import };
	for (size_t i = 0; i < G_N_ELEMENTS(fixed_layouts); i++) {
		Layout *layout =
			add_layout(layouts, fixed_layouts[i].number, fixed_layouts[i].name);

		for (size_t number = 1; number < G_N_ELEMENTS(fixed_layouts[i].members); number++)
			number_member(layout, fixed_layouts[i].members[number], number);
	}
}

void
layouts_release(Layouts *layouts)
{
	definitions_clear(layouts->import, &layouts->by_number);
}

void
layouts_describe(Layouts *layouts, Message descriptor)
{
	Import *import = layouts->import;
	Message type = message_part(descriptor, DESCRIPTOR_TYPE);
	Layout *layout = add_layout(layouts, message_integer(descriptor, DESCRIPTOR_NUMBER),
				    import_name(import, message_part(type, TYPE_NAME)));

	for (Message member; layout->type && message_next_part(&type, TYPE_MEMBER, &member);)
		number_member(layout, import_name(import, message_part(member, DESCRIBED_NAME)),
			      message_integer(member, DESCRIBED_NUMBER));
}

/* A member of another type than ours is left out, as when a kernel gives a text's address. */
static void
set_field(Import *import, TraceEvent *event, const FieldSource *source, const WireField *value)
{
	if ((source->form == FORM_TEXT) != (value->type == WIRE_DELIMITED))
		return;
	if (source->form == FORM_TEXT)
		event->fields[source->field].text = import_name(import, value->content);
	else
		event->fields[source->field].number = (int64_t)value->value;
	event->present |= 1U << source->field;
}

static void
decode_numbered(Import *import, const Layout *layout, Message members, TraceEvent *event)
{
	const FieldSource *sources = layout->type->sources;

	for (WireField member; message_next(&members, &member);)
		for (size_t i = 0; sources[i].member; i++)
			if (layout->members[i] == member.number)
				set_field(import, event, &sources[i], &member);
}

static void
decode_spelled_member(Import *import, Message member, TraceEvent *event)
{
	Message name = { 0 };
	WireField value = { 0 };

	for (WireField field; message_next(&member, &field);) {
		if (field.number == MEMBER_NAME)
			name = field_content(&field);
		else if (field.number >= MEMBER_TEXT && field.number <= MEMBER_UNSIGNED)
			value = field;
	}
	for (const FieldSource *source = event->type->sources; source->member; source++)
		if (value.number && message_equals(name, source->member))
			set_field(import, event, source, &value);
}

static bool
decode_spelled(Import *import, Message payload, TraceEvent *event)
{
	const char *name = import_name(import, message_part(payload, SPELLED_NAME));

	event->type = name ? find_event_type(name) : NULL;
	for (Message member; event->type && message_next_part(&payload, SPELLED_MEMBER, &member);)
		decode_spelled_member(import, member, event);
	return event->type != NULL;
}

bool
layouts_decode(const Layouts *layouts, const WireField *payload, TraceEvent *event)
{
	if (payload->number == SPELLED_OUT_EVENT)
		return decode_spelled(layouts->import, payload->content, event);

	const Layout *layout = definition_find(layouts->by_number, payload->number);

	if (!layout && payload->number >= FIRST_DESCRIBED_EVENT)
		capture_diagnose(layouts->import->capture, "undescribed_events", 1,
				 "kernel events whose description is missing were skipped");
	if (!layout || !layout->type)
		return false;
	event->type = layout->type;
	decode_numbered(layouts->import, layout, payload->content, event);
	return true;
}
