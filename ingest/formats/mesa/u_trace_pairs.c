/* An event that begins and one that ends make an item. Kinds need not nest, so each has a stack. */
#include "u_trace.h"

#include <inttypes.h>

typedef enum {
	PHASE_NONE, /* a remark, such as "framebuffer" */
	PHASE_BEGIN,
	PHASE_END,
} Phase;

typedef struct {
	int64_t time_ns, context;
	char *shader, *label;
} Begin;

typedef enum {
	ROLE_WORK,
	ROLE_LABEL, /* work that the application has named */
	ROLE_FRAME,
	ROLE_QUEUE_LABEL, /* it runs from one submission to another, through idle time */
	ROLE_REMARK,
} Role;

typedef struct Kind {
	char *name;
	Role role;
	GArray *begins; /* the latest last */
} Kind;

void
event_text_set(EventText to, const char *text, size_t length)
{
	length = MIN(length, MAX_WORK_NAME);
	memcpy(to, text, length);
	to[length] = '\0';
}

void
u_trace_event_clear(UTraceEvent *event)
{
	event->context = ABSENT;
	event->shader[0] = event->label[0] = '\0';
}

static bool
names_label(const char *key, size_t length)
{
	return length == strlen("str") && memcmp(key, "str", length) == 0;
}

void
u_trace_event_argument(UTraceEvent *event, const char *key, size_t key_length, const char *value,
		       size_t value_length)
{
	if (names_label(key, key_length))
		event_text_set(event->label, value, value_length);
	else if (names_shader(key, key_length) && is_no_shader(event->shader))
		event_text_set(event->shader, value, value_length);
}

/* A label may have commas of its own. At most a placeholder follows it. */
static size_t
label_length(const char *label)
{
	const char *end = g_strrstr(label, ", dummy=");

	if (end)
		return (size_t)(end - label);
	end = label + strlen(label);
	while (end > label && end[-1] == ' ')
		end--;
	return (size_t)(end - label) - (end > label && end[-1] == ',');
}

void
u_trace_event_arguments(UTraceEvent *event, const char *text)
{
	for (const char *equals; (equals = strchr(text, '=')); text = equals + 1) {
		const char *key = equals, *value = equals + 1;

		while (key > text && key[-1] != ' ' && key[-1] != ',')
			key--;

		size_t key_length = (size_t)(equals - key);

		if (names_label(key, key_length)) {
			u_trace_event_argument(event, key, key_length, value, label_length(value));
			return;
		}
		if (names_shader(key, key_length))
			u_trace_event_argument(event, key, key_length, value, strcspn(value, ", "));
	}
}

static void
clear_begin(void *data)
{
	Begin *begin = data;

	g_free(begin->shader);
	g_free(begin->label);
}

static void
free_kind(void *data)
{
	Kind *kind = data;

	g_array_unref(kind->begins);
	g_free(kind->name);
	g_free(kind);
}

void
u_trace_pairs_init(UTrace *trace)
{
	trace->kinds = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_kind);
}

static Phase
leading_phase(const char *name, const char **rest)
{
	static const struct {
		const char *word;
		size_t length;
		Phase phase;
	} words[] = { { "end_", 4, PHASE_END },
		      { "begin_", 6, PHASE_BEGIN },
		      { "start_", 6, PHASE_BEGIN } };

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
		if (name[0] == words[i].word[0] &&
		    strncmp(name, words[i].word, words[i].length) == 0) {
			*rest = name + words[i].length;
			return **rest ? words[i].phase : PHASE_NONE;
		}
	}
	return PHASE_NONE;
}

/* "start_draw" and "intel_begin_draw" both begin a "draw". */
static Phase
split_name(const char *name, const char **kind)
{
	Phase phase = leading_phase(name, kind);
	const char *after_driver = phase ? NULL : strchr(name, '_');

	return after_driver ? leading_phase(after_driver + 1, kind) : phase;
}

static Role
role_of(const char *kind)
{
	if (same_text(kind, "frame"))
		return ROLE_FRAME;
	if (same_text(kind, "queue_annotation"))
		return ROLE_QUEUE_LABEL;
	/* Freedreno's start_tile has no end. */
	if (same_text(kind, "tile"))
		return ROLE_REMARK;
	return strstr(kind, "annotation") ? ROLE_LABEL : ROLE_WORK;
}

static bool
check_name(const UTrace *trace, const char *name, GError **error)
{
	const char *end = name;

	while (g_ascii_isalnum(*end) || *end == '_')
		end++;
	return (end > name && !*end) ||
	       input_fail(trace->input, error, "'%.40s' is not the name of an event", name);
}

static Kind *
new_kind(UTrace *trace, const char *name, GError **error)
{
	if (!check_name(trace, name, error))
		return NULL;
	if (g_hash_table_size(trace->kinds) == MAX_EVENT_KINDS) {
		input_fail(trace->input, error, "more than %d kinds of event, which is the limit",
			   MAX_EVENT_KINDS);
		return NULL;
	}

	Kind *kind = g_new(Kind, 1);

	*kind = (Kind){ g_strdup(name), role_of(name), g_array_new(FALSE, FALSE, sizeof(Begin)) };
	g_array_set_clear_func(kind->begins, clear_begin);
	g_hash_table_insert(trace->kinds, kind->name, kind);
	return kind;
}

/* Most events are of the same kind as the one before. */
static Kind *
find_kind(UTrace *trace, const char *name, GError **error)
{
	if (!trace->latest_kind || strcmp(trace->latest_kind->name, name) != 0)
		trace->latest_kind = g_hash_table_lookup(trace->kinds, name);
	if (!trace->latest_kind)
		trace->latest_kind = new_kind(trace, name, error);
	return trace->latest_kind;
}

static void
note_unpaired(UTrace *trace, int64_t count, const char *kind, const char *lacking)
{
	capture_diagnose(trace->capture, "unpaired_events", count,
			 "events without a partner were skipped, such as a '%s' with no %s", kind,
			 lacking);
}

static void
begin_item(UTrace *trace, Kind *kind, const char *name, const UTraceEvent *event)
{
	const Begin begin = {
		.time_ns = event->time_ns,
		.context = event->context,
		.shader = is_no_shader(event->shader) ? NULL : g_strdup(event->shader),
		.label = *event->label ? g_strdup(event->label) : NULL,
	};

	/* Nothing nests so deep, so the oldest has lost its end. */
	if (kind->begins->len == MAX_WORK_AT_ONCE) {
		g_array_remove_index(kind->begins, 0);
		note_unpaired(trace, 1, name, "end");
	}
	g_array_append_val(kind->begins, begin);
	trace->open_in_batch++;
}

/* An event without a time repeats the one before it, and at the start of a batch that is 0. */
static bool
is_timed(int64_t time_ns)
{
	return time_ns > 0 && time_ns < LARGEST_COUNT;
}

static void
hold_pair(UTrace *trace, const Kind *kind, const char *name, const Begin *begin,
	  const UTraceEvent *end)
{
	char queue[32];
	HeldItem work = { .item = {
				  .kind = name,
				  .shader = is_no_shader(end->shader) ? begin->shader : end->shader,
				  .start_ns = begin->time_ns,
				  .duration_ns = end->time_ns - begin->time_ns,
			  } };

	if (!is_timed(begin->time_ns) || !is_timed(end->time_ns)) {
		capture_diagnose(
			trace->capture, "untimed_events", 1,
			"work for which the GPU wrote no time was skipped, such as the '%s' on line %" PRId64,
			name, input_line_number(trace->input));
		return;
	}
	if (kind->role == ROLE_LABEL)
		work.item.label = begin->label ? begin->label : end->label;
	if (end->context != ABSENT) {
		g_snprintf(queue, sizeof(queue), "ctx %" PRId64, end->context);
		work.item.queue = queue;
	}
	hold_work(trace->held, &work);
	trace->items++;
}

static void
end_item(UTrace *trace, Kind *kind, const char *name, const UTraceEvent *event)
{
	for (guint i = kind->begins->len; i-- > 0;) {
		const Begin *begin = &g_array_index(kind->begins, Begin, i);

		if (begin->context == event->context) {
			hold_pair(trace, kind, name, begin, event);
			g_array_remove_index(kind->begins, i);
			trace->open_in_batch -= trace->open_in_batch > 0;
			return;
		}
	}
	note_unpaired(trace, 1, name, "beginning");
}

bool
u_trace_add_event(UTrace *trace, const UTraceEvent *event, GError **error)
{
	const char *name;
	Phase phase = split_name(event->name, &name);

	trace->in_batch = true;
	if (phase == PHASE_NONE)
		return check_name(trace, event->name, error);

	Kind *kind = find_kind(trace, name, error);

	if (!kind)
		return false;
	switch (kind->role) {
	case ROLE_WORK:
	case ROLE_LABEL:
		if (phase == PHASE_BEGIN)
			begin_item(trace, kind, name, event);
		else
			end_item(trace, kind, name, event);
		break;
	case ROLE_FRAME:
		if (phase == PHASE_END)
			frame_marks_add_present(trace->marks, trace->items);
		break;
	case ROLE_QUEUE_LABEL:
		capture_diagnose(trace->capture, "queue_labels", phase == PHASE_END,
				 "labels of queues were skipped, since they include idle time");
		break;
	case ROLE_REMARK:
		break;
	}
	return true;
}

void
u_trace_end_batch(UTrace *trace)
{
	trace->in_batch = false;
	trace->open_in_batch = 0;
}

void
u_trace_pairs_finish(UTrace *trace)
{
	g_autoptr(GPtrArray) names = sorted_keys(trace->kinds);

	for (guint i = 0; i < names->len; i++) {
		const Kind *kind = g_hash_table_lookup(trace->kinds, names->pdata[i]);

		note_unpaired(trace, kind->begins->len, names->pdata[i], "end");
	}
}
