#include "trace_writer.h"

#include "framehouse/render.h"

#include <inttypes.h>

typedef struct {
	int64_t thread;
	GArray *ends_ns; /* of its slices that may still be open, the innermost last */
} Lane;

typedef struct {
	int64_t start_ns, end_ns;
	bool may_nest;
} Extent;

struct TraceWriter {
	FILE *out;	   /* NULL until it is started */
	int64_t origin_ns; /* the earliest time, if that is before 0 */
	const char *title;
	GString *event;
	GHashTable *tracks; /* name -> array of Lane */
	int64_t threads;
	bool has_events;
};

TraceWriter *
trace_writer_new(const char *title)
{
	TraceWriter *writer = g_new0(TraceWriter, 1);

	writer->title = title;
	writer->event = g_string_new(NULL);
	writer->tracks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					       (GDestroyNotify)g_array_unref);
	return writer;
}

/* Unsigned, because two times can be further apart than an int64_t holds. */
static uint64_t
since_origin(const TraceWriter *writer, int64_t time_ns)
{
	return (uint64_t)time_ns - (uint64_t)writer->origin_ns;
}

uint64_t
trace_writer_start(TraceWriter *writer, FILE *out)
{
	writer->out = out;
	return since_origin(writer, 0);
}

void
trace_writer_free(TraceWriter *writer)
{
	g_string_free(writer->event, TRUE);
	g_hash_table_unref(writer->tracks);
	g_free(writer);
}

/* The format counts microseconds; three decimals keep every nanosecond. */
static void
append_time(GString *event, const char *key, uint64_t ns)
{
	g_string_append_printf(event, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ns / 1000, ns % 1000);
}

static void
open_event(TraceWriter *writer, char phase, int64_t thread, const char *name)
{
	g_string_printf(writer->event, "%s\n{\"ph\":\"%c\",\"pid\":1,\"tid\":%" PRId64 ",\"name\":",
			writer->has_events ? "," : "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[",
			phase, thread);
	append_json(writer->event, ROW(text_value(name)));
	writer->has_events = true;
}

static void
close_event(TraceWriter *writer, const Parameter *details)
{
	const char *separator = "\"";

	g_string_append(writer->event, ",\"args\":{");
	for (; details->name; details++) {
		if (details->value.null)
			continue;
		g_string_append(writer->event, separator);
		g_string_append(g_string_append(writer->event, details->name), "\":");
		append_json(writer->event, &details->value);
		separator = ",\"";
	}
	g_string_append(writer->event, "}}");
	(void)fwrite(writer->event->str, 1, writer->event->len, writer->out);
}

static void
lane_release(void *lane)
{
	g_array_unref(((Lane *)lane)->ends_ns);
}

static bool
has_room(Lane *lane, Extent extent)
{
	GArray *ends = lane->ends_ns;
	guint open = ends->len;

	while (open && integer_at(ends, open - 1) <= extent.start_ns)
		open--;
	if (open && !(extent.may_nest && extent.end_ns <= integer_at(ends, open - 1)))
		return false;
	g_array_set_size(ends, open);
	return true;
}

static Lane *
lane_for(TraceWriter *writer, const char *track, Extent extent)
{
	GArray *lanes = g_hash_table_lookup(writer->tracks, track);

	if (!lanes) {
		lanes = g_array_new(FALSE, FALSE, sizeof(Lane));
		g_array_set_clear_func(lanes, lane_release);
		g_hash_table_insert(writer->tracks, g_strdup(track), lanes);
	}
	for (size_t i = 0; i < lanes->len; i++)
		if (has_room(&g_array_index(lanes, Lane, i), extent))
			return &g_array_index(lanes, Lane, i);

	/* Thread 1 would be shown as the process's main thread. */
	Lane lane = { .thread = ++writer->threads + 1, .ends_ns = integers_new() };

	open_event(writer, 'M', lane.thread, "thread_name");
	close_event(writer, BIND({ "name", text_value(track) }));
	g_array_append_val(lanes, lane);
	return &g_array_index(lanes, Lane, lanes->len - 1);
}

static void
write_slice(TraceWriter *writer, const char *track, const char *name, int64_t start_ns,
	    int64_t duration_ns, bool may_nest, const Parameter *details)
{
	Extent extent = { .start_ns = start_ns, .may_nest = may_nest };

	if (!writer->out) {
		writer->origin_ns = MIN(writer->origin_ns, start_ns);
		return;
	}
	if (__builtin_add_overflow(start_ns, duration_ns, &extent.end_ns))
		extent.end_ns = INT64_MAX;

	Lane *lane = lane_for(writer, track, extent);

	integers_add(lane->ends_ns, extent.end_ns);
	open_event(writer, 'X', lane->thread, name);
	append_time(writer->event, "ts", since_origin(writer, start_ns));
	append_time(writer->event, "dur", (uint64_t)MAX(duration_ns, 0));
	close_event(writer, details);
}

void
trace_slice(TraceWriter *writer, const char *track, const char *name, int64_t start_ns,
	    int64_t duration_ns, const Parameter *details)
{
	write_slice(writer, track, name, start_ns, duration_ns, false, details);
}

void
trace_nested_slice(TraceWriter *writer, const char *track, const char *name, int64_t start_ns,
		   int64_t duration_ns, const Parameter *details)
{
	write_slice(writer, track, name, start_ns, duration_ns, true, details);
}

void
trace_counter(TraceWriter *writer, const char *name, int64_t time_ns, double value)
{
	if (!writer->out) {
		writer->origin_ns = MIN(writer->origin_ns, time_ns);
		return;
	}
	open_event(writer, 'C', 0, name);
	append_time(writer->event, "ts", since_origin(writer, time_ns));
	close_event(writer, BIND({ "value", real_value(value) }));
}

bool
trace_writer_finish(TraceWriter *writer)
{
	if (!writer->has_events)
		return false;
	open_event(writer, 'M', 0, "process_name");
	close_event(writer, BIND({ "name", text_value(writer->title) }));
	(void)fputs("\n]}\n", writer->out);
	return true;
}
