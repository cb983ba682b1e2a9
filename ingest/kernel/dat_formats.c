/* The layout of each event, which libtraceevent takes from the kernel's own description. */
#include "dat.h"

#include <event-parse.h>

#define PLACE ";\toffset:\\d{1,5};\tsize:\\d{1,5};(\tsigned:[01];)?\n"
#define WORD "[A-Za-z_][A-Za-z_0-9]*"
#define FIELD                                                                                      \
	"\tfield:(__(data|rel)_loc char\\[\\] " WORD "|(" WORD " )+(\\* )*" WORD                   \
	"(\\[\\d+\\])?)" PLACE
#define EVENT_FORMAT "^name: " WORD "\nID: \\d{1,5}\nformat:\n(" FIELD ")+\n(" FIELD ")+\n$"

typedef struct {
	const EventType *type;
	const struct tep_format_field *pid;
	const struct tep_format_field
		*members[MAX_FIELD_SOURCES]; /* one for each source, or NULL */
} Layout;

struct EventFormats {
	struct tep_handle *tep;
	Layout *layouts[UINT16_MAX + 1]; /* by the id that starts a record */
};

/* The library's parser keeps its state in globals. */
G_LOCK_DEFINE_STATIC(parser);

EventFormats *
event_formats_new(bool big_endian)
{
	EventFormats *formats = g_new0(EventFormats, 1);

	G_LOCK(parser);
	tep_set_loglevel(TEP_LOG_NONE);
	G_UNLOCK(parser);
	formats->tep = tep_alloc();
	tep_set_file_bigendian(formats->tep, big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	return formats;
}

void
event_formats_free(EventFormats *formats)
{
	if (!formats)
		return;
	for (size_t id = 0; id < G_N_ELEMENTS(formats->layouts); id++)
		if (formats->layouts[id])
			g_free(formats->layouts[id]);
	tep_free(formats->tep);
	g_free(formats);
}

/* The library is shown only well-formed text, since it does not survive all damage. */
static bool
is_well_formed(const char *text)
{
	return strlen(text) < 16384 &&
	       g_regex_match_simple(EVENT_FORMAT, text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static const EventType *
type_described(const char *text)
{
	if (!g_str_has_prefix(text, "name: "))
		return NULL;
	text += strlen("name: ");

	g_autofree char *name = g_strndup(text, strcspn(text, "\n"));

	return find_event_type(name);
}

bool
event_formats_add(EventFormats *formats, char *text)
{
	const EventType *type = type_described(text);
	char *printing = type ? strstr(text, "print fmt:") : NULL;
	struct tep_event *event = NULL;

	if (!printing)
		return !type;
	*printing = '\0';
	if (!is_well_formed(text))
		return false;

	g_autofree char *layout_only = g_strconcat(text, "print fmt: \"\"\n", NULL);

	G_LOCK(parser);
	enum tep_errno status =
		tep_parse_format(formats->tep, &event, layout_only, strlen(layout_only), "gpu");
	G_UNLOCK(parser);
	if (status || event->id > UINT16_MAX || formats->layouts[event->id])
		return false;

	Layout *layout = formats->layouts[event->id] = g_new0(Layout, 1);

	layout->type = type;
	layout->pid = tep_find_common_field(event, "common_pid");
	for (size_t i = 0; type->sources[i].member; i++)
		layout->members[i] = tep_find_field(event, type->sources[i].member);
	return true;
}

static const Layout *
layout_of(const EventFormats *formats, const uint8_t *record)
{
	return formats->layouts[tep_read_number(formats->tep, record, sizeof(uint16_t))];
}

bool
event_formats_know(const EventFormats *formats, const uint8_t *record, size_t size)
{
	return size >= sizeof(uint16_t) && layout_of(formats, record);
}

static bool
fits(const struct tep_format_field *member, size_t size)
{
	return member && (size_t)member->offset + (size_t)member->size <= size;
}

static int64_t
read_number(const EventFormats *formats, const struct tep_format_field *member,
	    const uint8_t *record)
{
	return (int64_t)tep_read_number(formats->tep, record + member->offset, member->size);
}

/* NULL for a mere pointer to a string, or one that does not end within the record. */
static const char *
read_text(const EventFormats *formats, const struct tep_format_field *member, const uint8_t *record,
	  size_t size)
{
	size_t offset = (size_t)member->offset;

	if (member->flags & TEP_FIELD_IS_DYNAMIC)
		offset =
			(uint16_t)read_number(formats, member, record) +
			(member->flags & TEP_FIELD_IS_RELATIVE ? offset + (size_t)member->size : 0);
	else if (!(member->flags & TEP_FIELD_IS_ARRAY))
		return NULL;
	return offset < size && memchr(record + offset, 0, size - offset)
		       ? (const char *)record + offset
		       : NULL;
}

void
event_formats_decode(const EventFormats *formats, const uint8_t *record, size_t size,
		     TraceEvent *event)
{
	const Layout *layout = layout_of(formats, record);

	event->type = layout->type;
	event->pid = fits(layout->pid, size) ? read_number(formats, layout->pid, record) : ABSENT;
	event->present = 0;
	for (size_t i = 0; layout->type->sources[i].member; i++) {
		const FieldSource *source = &layout->type->sources[i];
		const struct tep_format_field *member = layout->members[i];

		if (!fits(member, size))
			continue;
		if (source->form == FORM_TEXT)
			event->fields[source->field].text =
				read_text(formats, member, record, size);
		else
			event->fields[source->field].number = read_number(formats, member, record);
		event->present |= 1U << source->field;
	}
}
