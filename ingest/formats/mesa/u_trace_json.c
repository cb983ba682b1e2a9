/*
 * u_trace's JSON, which no parser takes: each context opens an array of its own in the midst of the
 * others', a live one never closes it, and texts are not escaped. So only the keys are followed.
 */
#include "u_trace.h"

typedef struct {
	const char *start;
	size_t length;
} Word;

#define IS(word, literal)                                                                          \
	((word).length == sizeof(literal) - 1 &&                                                   \
	 memcmp((word).start, literal, sizeof(literal) - 1) == 0)

typedef enum {
	PART_NAME = 1 << 0,
	PART_TIME = 1 << 1,
	PART_PARAMS = 1 << 2,
	ALL_PARTS = PART_NAME | PART_TIME | PART_PARAMS,
} Part;

typedef struct {
	UTrace *trace;
	UTraceEvent event;
	EventText name;
	unsigned parts; /* of the event, so far */
	bool in_params;
	int64_t frame, context; /* stated, and not yet marked */
	bool saw_frame;
} Scan;

static bool
recognise(const char *head)
{
	return strstr(head, "\"batches\"") && strstr(head, "\"events\"") &&
	       strstr(head, "\"event\"");
}

static bool
is_punctuation(char c)
{
	return c == ',' || c == '{' || c == '}' || c == '[' || c == ']' || c == ' ' || c == '\t';
}

/* Most texts are too short to repay a call of strchr(). */
static const char *
find_quote(const char *at)
{
	while (*at && *at != '"')
		at++;
	return *at ? at : NULL;
}

/* A label may hold quotes, so one closes a text only where the object or the next key follows. */
static bool
closes_text(const char *quote)
{
	const char *next = skip_blanks(quote + 1);

	if (*next == '}')
		return !next[1] || is_punctuation(next[1]);
	if (*next != ',')
		return !*next;
	next = skip_blanks(next + 1);
	if (*next != '"')
		return !*next;
	for (next++; g_ascii_isalnum(*next) || *next == '_'; next++)
		continue;
	return !*next || (*next == '"' && (!next[1] || *skip_blanks(next + 1) == ':'));
}

/* Returns what follows the value, or NULL if its text runs past the line. */
static const char *
scan_value(const char *at, Word *value)
{
	const char *end = at;

	if (*at != '"') {
		while (*end && !is_punctuation(*end))
			end++;
		*value = (Word){ at, (size_t)(end - at) };
		return end;
	}
	do
		end = find_quote(end + 1);
	while (end && !closes_text(end));
	*value = (Word){ at + 1, end ? (size_t)(end - at - 1) : strlen(at + 1) };
	return end ? end + 1 : NULL;
}

/* Returns where the value starts, or NULL if @at is no key. */
static const char *
scan_key(const char *at, Word *key)
{
	const char *end = *at == '"' ? find_quote(at + 1) : NULL;

	if (!end)
		return NULL;
	*key = (Word){ at + 1, (size_t)(end - at - 1) };
	end = skip_blanks(end + 1);
	return *end == ':' ? skip_blanks(end + 1) : NULL;
}

static bool
read_number(const Scan *scan, Word key, Word value, int64_t *number, GError **error)
{
	return scan_count(value.start, number) == value.start + value.length ||
	       input_fail(scan->trace->input, error, "'%.*s' after \"%.*s\" is not a whole number",
			  (int)MIN(value.length, 40), value.start, (int)key.length, key.start);
}

static bool
fail_on_event(const Scan *scan, GError **error)
{
	return input_fail(
		scan->trace->input, error,
		"an event has no \"%s\"; the file is damaged, or two threads wrote at once",
		!(scan->parts & PART_NAME) ? "event"
		: scan->parts & PART_TIME  ? "params"
					   : "time_ns");
}

static bool
add_part(Scan *scan, Part part, GError **error)
{
	if (scan->parts & part)
		return fail_on_event(scan, error);
	scan->parts |= part;
	if (scan->parts != ALL_PARTS)
		return true;

	bool added = u_trace_add_event(scan->trace, &scan->event, error);

	scan->parts = 0;
	u_trace_event_clear(&scan->event);
	return added;
}

static bool
end_params(Scan *scan, GError **error)
{
	scan->in_params = false;
	return add_part(scan, PART_PARAMS, error);
}

/* A frame's context may come before or after its number. */
static bool
mark_frame(Scan *scan, GError **error)
{
	int64_t frame = scan->frame, context = scan->context;

	if (frame == ABSENT)
		return true;
	scan->frame = scan->context = ABSENT;
	return u_trace_mark_frame(scan->trace, frame, context, error);
}

static bool
take_frame_member(Scan *scan, Word key, Word value, GError **error)
{
	if (IS(key, "frame")) {
		scan->saw_frame = true;
		return mark_frame(scan, error) &&
		       read_number(scan, key, value, &scan->frame, error);
	}
	if (IS(key, "ctx"))
		return read_number(scan, key, value, &scan->context, error);
	if (IS(key, "batches")) {
		/* So it is after a tool has sorted the keys. */
		if (!scan->saw_frame)
			frame_marks_follow_items(scan->trace->marks);
		return mark_frame(scan, error);
	}
	return true;
}

static bool
take_member(Scan *scan, Word key, Word value, GError **error)
{
	if (scan->in_params) {
		u_trace_event_argument(&scan->event, key.start, key.length, value.start,
				       value.length);
		return true;
	}
	if (IS(key, "event")) {
		event_text_set(scan->name, value.start, value.length);
		return add_part(scan, PART_NAME, error);
	}
	if (IS(key, "time_ns"))
		return read_number(scan, key, value, &scan->event.time_ns, error) &&
		       add_part(scan, PART_TIME, error);
	if (IS(key, "params")) {
		scan->in_params = true;
		return true;
	}
	if (IS(key, "events")) {
		scan->trace->in_batch = true;
		return true;
	}
	return take_frame_member(scan, key, value, error);
}

static bool
take_punctuation(Scan *scan, char mark, GError **error)
{
	if (scan->in_params)
		return mark != '}' || end_params(scan, error);
	if (mark == ']')
		u_trace_end_batch(scan->trace);
	return true;
}

/* Reads the key at *@at and its value. Leaves *@at after them, or NULL if the line has no more. */
static bool
read_member(Scan *scan, const Line *line, const char **at, GError **error)
{
	Word key, value;

	*at = scan_key(*at, &key);
	if (!*at) {
		note_other_line(scan->trace->capture, scan->trace->input, line->text);
		return true;
	}
	*at = scan_value(*at, &value);
	if (!line->ended && (!*at || !**at)) {
		scan->trace->is_cut = true;
		return true;
	}
	if (!take_member(scan, key, value, error))
		return false;
	/* The rest of a label with a line break is lost. */
	return *at || !scan->in_params || end_params(scan, error);
}

static bool
read_line(Scan *scan, const Line *line, GError **error)
{
	const char *at = line->text;
	bool read = true;

	while (read && at && *at) {
		if (is_punctuation(*at))
			read = take_punctuation(scan, *at++, error);
		else
			read = read_member(scan, line, &at, error);
	}
	return read &&
	       (at == line->text + line->length || check_for_nul(scan->trace->input, line, error));
}

static bool
read_json(UTrace *trace, GError **error)
{
	Scan scan = { .trace = trace, .frame = ABSENT, .context = ABSENT };
	Line line;

	u_trace_event_clear(&scan.event);
	scan.event.name = scan.name;
	while (input_next_line(trace->input, &line))
		if (!read_line(&scan, &line, error))
			return false;
	trace->is_cut |= scan.parts || trace->in_batch;
	return mark_frame(&scan, error);
}

const UTraceForm u_trace_json = { recognise, read_json };
