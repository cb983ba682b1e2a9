/*
 * The text of `trace-cmd report`, tracefs and `perf script`:
 *
 *	[instance:] task-pid [(tgid)] [cpu] [flags] seconds: event: label=value, ...
 *	task [tgid/]pid [cpu] seconds: [period] system:event: label=value, ...
 */
#include "trace.h"

#include <inttypes.h>

/* A task's name is printed in a column of this width. */
#define TASK_WIDTH 16

/* A trace repeats a few names millions of times. */
typedef struct {
	char name[40];
	size_t length;
	const EventType *type;
} KnownName;

typedef struct {
	Trace *trace;
	Input *input;
	bool marked; /* a line said that events are missing before the next one */
	int64_t marked_count;
	KnownName known_names[64];
} TextReader;

static char *
skip_spaces(char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	return text;
}

static bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* These return what follows the number, or NULL if there is none or it is too large. */
static char *
scan_decimal(char *text, int64_t *value)
{
	const char *start = text;
	uint64_t number = 0;

	for (; is_digit(*text); text++)
		number = number * 10 + (uint64_t)(*text - '0');
	*value = (int64_t)number;
	return text > start && text - start <= 19 && number <= INT64_MAX ? text : NULL;
}

static char *
scan_pointer(char *text, int64_t *value)
{
	uint64_t number = 0;

	if (text[0] == '0' && text[1] == 'x')
		text += 2;

	const char *start = text;

	for (; g_ascii_isxdigit(*text); text++)
		number = number << 4 | (uint64_t)(is_digit(*text) ? *text - '0' : (*text & 7) + 9);
	*value = (int64_t)number;
	return text > start && text - start <= 16 ? text : NULL;
}

static char *
scan_time(char *text, int64_t *time_ns)
{
	int64_t seconds, fraction;
	char *point = scan_decimal(text, &seconds);
	char *end = point && *point == '.' ? scan_decimal(point + 1, &fraction) : NULL;

	if (!end || *end != ':' || end - point > 10 || seconds >= LATEST_TIME_NS / NS_PER_SECOND)
		return NULL;
	for (ptrdiff_t digits = end - point - 1; digits < 9; digits++)
		fraction *= 10;
	*time_ns = seconds * NS_PER_SECOND + fraction;
	return end + 1;
}

/* Finds "[cpu] flags seconds:", which a task's name may imitate only in part. */
static char *
scan_stamp(char *line, char **bracket, int64_t *cpu, int64_t *time_ns)
{
	for (*bracket = strchr(line, '['); *bracket; *bracket = strchr(*bracket + 1, '[')) {
		char *text = scan_decimal(*bracket + 1, cpu);

		if (!text || text[0] != ']' || *cpu >= MAX_CPUS)
			continue;
		text = skip_spaces(text + 1);

		char *rest = scan_time(text, time_ns);

		for (int flags = 0; !rest && flags < 8 && *text && *text != ' '; flags++)
			text++;
		if (rest || (rest = scan_time(skip_spaces(text), time_ns)))
			return rest;
	}
	return NULL;
}

static char *
back_over(const char *line, char *end, const char *characters)
{
	while (end > line && strchr(characters, end[-1]))
		end--;
	return end;
}

static char *
back_over_spaces(const char *line, char *end)
{
	while (end > line && end[-1] == ' ')
		end--;
	return end;
}

/* Takes the task and its id from what stands before the CPU. */
static void
scan_task(char *line, char *end, TraceEvent *event)
{
	end = back_over_spaces(line, end);
	if (end > line && end[-1] == ')')
		end = back_over(line, back_over(line, end - 1, "0123456789- "), "( ");

	char *pid = end;

	while (pid > line && is_digit(pid[-1]))
		pid--;
	if (!scan_decimal(pid, &event->pid))
		event->pid = ABSENT;
	if (pid > line && pid[-1] == '-')
		end = pid - 1;
	else if (pid > line && pid[-1] == '/')
		end = back_over_spaces(line, back_over(line, pid - 1, "0123456789"));
	else
		end = back_over_spaces(line, pid);
	*end = '\0';

	char *instance_end = end - line > TASK_WIDTH ? strstr(line, ": ") : NULL;

	event->task = skip_spaces(instance_end ? instance_end + 1 : line);
	if (!*event->task || same_text(event->task, "<...>"))
		event->task = NULL;
}

/* Returns where the search for the next label may go on. */
static char *
scan_value(const FieldSource *source, char *value, TraceEvent *event)
{
	int64_t *number = &event->fields[source->field].number;
	char *end = NULL;

	switch (source->form) {
	case FORM_NUMBER:
		end = scan_decimal(value, number);
		break;
	case FORM_AFTER_COLON:
		end = scan_decimal(value, number);
		end = end && *end == ':' ? scan_decimal(end + 1, number) : NULL;
		break;
	case FORM_POINTER:
		end = scan_pointer(value, number);
		break;
	case FORM_BOOLEAN:
		*number = *value == 't';
		end = value;
		break;
	case FORM_TEXT:
		event->fields[source->field].text = value;
		end = strchrnul(value, ',');
		if (*end)
			*end++ = '\0';
		break;
	}
	if (end && (source->form >= FORM_BOOLEAN || !g_ascii_isalpha(*end)))
		event->present |= 1U << source->field;
	return end ? end : value;
}

/* Whether @label and "=" start @text; if so, returns the value. */
static char *
after_label(char *text, const char *label)
{
	for (; *label; label++, text++)
		if (*text != *label)
			return NULL;
	return *text == '=' ? text + 1 : NULL;
}

static void
scan_fields(char *text, TraceEvent *event)
{
	while (*(text = skip_spaces(text))) {
		char *end = text;

		for (const FieldSource *source = event->type->sources; source->member; source++) {
			char *value =
				*text == *source->label ? after_label(text, source->label) : NULL;

			if (value)
				end = scan_value(source, value, event);
		}
		for (text = end; *text && *text != ' ';)
			text++;
	}
}

/* The first number in @text, or 0. */
static int64_t
first_number(char *text)
{
	int64_t number;

	return scan_decimal(text + strcspn(text, "0123456789"), &number) ? number : 0;
}

static const EventType *
type_called(TextReader *reader, const char *name, size_t length)
{
	if (!length || length >= sizeof(reader->known_names->name))
		return NULL;

	size_t hash = length * 7 + (uint8_t)name[length - 1];
	KnownName *known = &reader->known_names[hash % G_N_ELEMENTS(reader->known_names)];

	if (known->length != length || memcmp(known->name, name, length) != 0) {
		*known = (KnownName){ .length = length };
		known->type = find_event_type(memcpy(known->name, name, length));
	}
	return known->type;
}

static bool
read_event(TextReader *reader, char *line)
{
	char *bracket;
	int64_t cpu, period;
	TraceEvent event;
	char *name = scan_stamp(line, &bracket, &cpu, &event.time_ns);

	if (!name)
		return false;
	event.cpu = (unsigned)cpu;
	name = skip_spaces(name);
	if (is_digit(*name) && scan_decimal(name, &period))
		name = skip_spaces(scan_decimal(name, &period));
	trace_count_event(reader->trace, event.cpu, event.time_ns);
	if (*name == 'P' && g_str_has_prefix(name, "PERF_RECORD_LOST"))
		trace_mark_loss(reader->trace, event.cpu, event.time_ns, first_number(name));
	if (reader->marked)
		trace_mark_loss(reader->trace, event.cpu, event.time_ns, reader->marked_count);
	reader->marked = false;
	reader->marked_count = 0;

	char *end = strchr(name, ':');

	if (end && g_ascii_isalpha(end[1])) {
		name = end + 1;
		end = strchr(name, ':');
	}
	if (!end)
		return true;
	event.type = type_called(reader, name, (size_t)(end - name));
	if (!event.type)
		return true;
	event.present = 0;
	scan_fields(end + 1, &event);
	scan_task(line, bracket, &event);
	trace_add_event(reader->trace, &event);
	return true;
}

static bool
is_heading(const char *text)
{
	return !*text || *text == '#' || g_str_has_prefix(text, "cpus=") ||
	       g_str_has_prefix(text, "version = ") || g_str_has_suffix(text, " is empty") ||
	       g_str_has_prefix(text, "=> ");
}

static void
read_remark(TextReader *reader, char *line)
{
	char *text = g_strchomp(skip_spaces(line));
	char *entries = strstr(text, "entries-in-buffer/entries-written:");
	char *written = entries ? strchr(strchr(entries, ':'), '/') : NULL;
	char *mark = strstr(text, "CPU:") && strstr(text, "EVENTS") ? strrchr(text, '[') : NULL;

	if (written) {
		trace_declare_loss(reader->trace, first_number(written) - first_number(entries));
	} else if (mark) {
		reader->marked = true;
		reader->marked_count += MIN(first_number(mark), INT64_MAX - reader->marked_count);
	} else if (*line != '\t' && !is_heading(text)) { /* perf indents its call chains */
		capture_diagnose(trace_capture(reader->trace), "unreadable_lines", 1,
				 "line %" PRId64
				 " is not an event with a CPU and a time in seconds",
				 input_line_number(reader->input));
	}
}

static bool
read_text(Reading *reading, GError **error)
{
	g_autoptr(Trace) trace = trace_new("kernel trace text");
	TextReader reader = { trace, reading->input };
	Line line;

	while (!trace_is_refused(trace) && input_next_line(reading->input, &line)) {
		/* Its last number may have lost digits. */
		if (!line.ended && *skip_spaces(line.text))
			capture_degrade(trace_capture(trace), STATUS_INCOMPLETE,
					"line %" PRId64 " has no line end, so the file was cut",
					input_line_number(reading->input));
		else if (*line.text == '#' || !read_event(&reader, line.text))
			read_remark(&reader, line.text);
	}
	return input_check(reading->input, error) && trace_finish(trace, reading, error);
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	/* Every text file is asked, and a plain search rules most out much faster. */
	if ((strstr(head, "tracer: ") || strstr(head, "cpus=")) &&
	    head_matches(head, "^(# tracer: |cpus=\\d+$)"))
		return true;
	return strstr(head, "] ") &&
	       head_matches(head,
			    " \\[\\d{3,4}\\] +(\\S{4,8} +)?\\d+\\.\\d+: +(\\d+ +)?\\w[\\w:-]*: ");
}

const Format trace_text_format = { "kernel trace text", recognise, read_text };
