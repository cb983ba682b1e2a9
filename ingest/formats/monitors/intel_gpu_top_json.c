/*
 * intel_gpu_top -J. The brackets around its samples and the commas between them come and go, so
 * each sample is parsed on its own.
 */
#include "intel_gpu_top.h"
#include "log.h"

#include "framehouse/json.h"

#include <inttypes.h>

#define MAX_SAMPLE_SIZE ((size_t)16 * 1024 * 1024)

typedef struct {
	Input *input;
	Capture *capture;
	json_tokener *tokener;
	size_t sample_size;   /* the bytes of an unfinished sample that the tokener has */
	GHashTable *channels; /* title -> LogChannel */
	Texts *titles;	      /* the channels' */
	Interval interval;    /* of the latest sample */
	int64_t samples;
	GError *error;
} IntelJson;

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, "\\A[\\s\\[,]*\\{") &&
	       head_matches(head, "\"period\"\\s*:\\s*\\{\\s*\"(duration|unit)\"");
}

/* The members of an object, and none of anything else. */
static struct lh_entry *
first_member(json_object *object)
{
	return json_object_is_type(object, json_type_object)
		       ? lh_table_head(json_object_get_object(object))
		       : NULL;
}

#define EACH_MEMBER(member, object)                                                                \
	struct lh_entry *member = first_member(object);                                            \
	member;                                                                                    \
	(member) = lh_entry_next(member)

/* A client's numbers are strings. NAN if there is none. */
static double
number_of(IntelJson *reader, json_object *item, const char *name)
{
	const char *text = item ? json_object_get_string(item) : "";
	double value;

	if (parse_real(text, &value) && fabs(value) <= LARGEST_READING)
		return value;
	if (!is_absent_text(text) && !reader->error)
		input_fail(reader->input, &reader->error,
			   "in the sample that ends here, '%.40s' for '%.40s' is not a number",
			   text, name);
	return NAN;
}

static const LogChannel *
channel_of(IntelJson *reader, const char *group, const char *item)
{
	g_autofree char *title = g_strconcat(group, " ", item, NULL);
	LogChannel *channel = g_hash_table_lookup(reader->channels, title);

	if (channel)
		return channel;
	if (g_hash_table_size(reader->channels) == MAX_COLUMNS) {
		input_fail(reader->input, &reader->error,
			   "more than %d counters, which is the limit", MAX_COLUMNS);
		return NULL;
	}
	channel = g_new0(LogChannel, 1);
	channel->title = texts_keep(reader->titles, title);
	intel_map_channels(channel, 1);
	g_hash_table_insert(reader->channels, g_steal_pointer(&title), channel);
	return channel;
}

static void
add_group(IntelJson *reader, const char *name, json_object *group)
{
	for (EACH_MEMBER(item, group)) {
		if (reader->error || same_text(lh_entry_k(item), "unit"))
			continue;

		const LogChannel *channel = channel_of(reader, name, lh_entry_k(item));

		if (!channel || (channel->flags & CHANNEL_UNKNOWN &&
				 !json_object_is_type(lh_entry_v(item), json_type_double) &&
				 !json_object_is_type(lh_entry_v(item), json_type_int)))
			continue;
		add_reading(reader->capture, channel->metric, channel->source, reader->interval,
			    number_of(reader, lh_entry_v(item), channel->title) * channel->scale);
	}
}

static void
add_client(IntelJson *reader, json_object *client)
{
	const char *name = json_object_get_string(json_object_object_get(client, "name"));
	const char *pid = json_object_get_string(json_object_object_get(client, "pid"));
	const char *process = intern_printf("%.64s:%.16s", name ? name : UNKNOWN, pid ? pid : "");

	for (EACH_MEMBER(engine, json_object_object_get(client, "engine-classes")))
		add_reading(reader->capture, intern("client_busy_pct"),
			    intern_printf("%s:%s", process, intel_engine_name(lh_entry_k(engine))),
			    reader->interval,
			    number_of(reader, json_object_object_get(lh_entry_v(engine), "busy"),
				      "busy"));
	for (EACH_MEMBER(region, json_object_object_get(client, "memory")))
		for (EACH_MEMBER(item, lh_entry_v(region)))
			if (!same_text(lh_entry_k(item), "unit"))
				add_reading(reader->capture,
					    intern_printf("client_%s_%s_bytes",
							  snake_case_name(lh_entry_k(region)),
							  snake_case_name(lh_entry_k(item))),
					    process, reader->interval,
					    number_of(reader, lh_entry_v(item), lh_entry_k(item)));
}

static void
add_sample(IntelJson *reader, json_object *sample)
{
	double start = reader->interval.start + reader->interval.duration;
	json_object *period = json_object_object_get(sample, "period");
	double duration =
		number_of(reader, json_object_object_get(period, "duration"), "duration") *
		MILLISECONDS;

	if (!reader->error && !(duration >= 0 && start + duration <= LONGEST_LOG_NS))
		input_fail(reader->input, &reader->error,
			   "the sample that ends here has no possible period");
	reader->interval = (Interval){ start, round(duration) };
	reader->samples++;
	for (EACH_MEMBER(group, sample)) {
		const char *name = lh_entry_k(group);

		if (same_text(name, "engines")) {
			for (EACH_MEMBER(engine, lh_entry_v(group)))
				add_group(reader, lh_entry_k(engine), lh_entry_v(engine));
		} else if (same_text(name, "clients")) {
			for (EACH_MEMBER(client, lh_entry_v(group)))
				add_client(reader, lh_entry_v(client));
		} else if (!same_text(name, "period")) {
			add_group(reader, name, lh_entry_v(group));
		}
	}
}

/* The name of a process is printed as it is, quotes and all. NULL if @line needs no repair. */
static char *
with_name_escaped(const char *line)
{
	static const char opening[] = "\"name\": \"", closing[] = "\",";

	line += strspn(line, " \t");
	if (!g_str_has_prefix(line, opening) || !g_str_has_suffix(line + strlen(opening), closing))
		return NULL;

	g_autofree char *name =
		g_strndup(line + strlen(opening), strlen(line) - strlen(opening) - strlen(closing));
	g_autofree char *as_object = g_strdup_printf("{%s%s\"}", opening, name);
	g_autoptr(json_object) parsed = json_parse(as_object, "", NULL);
	g_autoptr(json_object) escaped = json_object_new_string(name);

	return parsed ? NULL
		      : g_strdup_printf("\"name\": %s,", json_object_to_json_string(escaped));
}

static void
feed_line(IntelJson *reader, const Line *line)
{
	g_autofree char *repaired = with_name_escaped(line->text);
	g_autofree char *text =
		g_strconcat(repaired ? repaired : line->text, line->ended ? "\n" : "", NULL);
	const char *at = text, *end = text + strlen(text);

	while (!reader->error) {
		at += reader->sample_size ? 0 : strspn(at, " \t\n[],");
		if (at == end)
			return;
		if (!reader->sample_size && (g_ascii_isalpha(*at) || *at == '^')) {
			note_message(reader->capture, reader->input, line->text);
			return;
		}

		g_autoptr(json_object) sample =
			json_tokener_parse_ex(reader->tokener, at, (int)(end - at));
		enum json_tokener_error state = json_tokener_get_error(reader->tokener);

		if (state == json_tokener_success) {
			at += json_tokener_get_parse_end(reader->tokener);
			reader->sample_size = 0;
			add_sample(reader, sample);
		} else if (state != json_tokener_continue) {
			input_fail(reader->input, &reader->error, "bad JSON: %s",
				   json_tokener_error_desc(state));
		} else {
			reader->sample_size += (size_t)(end - at);
			at = end;
			if (reader->sample_size > MAX_SAMPLE_SIZE)
				input_fail(reader->input, &reader->error,
					   "a sample is larger than %zu bytes, which is the limit",
					   MAX_SAMPLE_SIZE);
		}
	}
}

static bool
read_json(Reading *reading, GError **error)
{
	g_autoptr(Capture) capture = capture_new(INTEL_GPU_TOP, RANK_MONITOR, INTEL_GPU_TOP);
	g_autoptr(json_tokener) tokener = json_tokener_new_ex(MAX_JSON_DEPTH);
	g_autoptr(GHashTable) channels =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_auto(Texts) titles = { 0 };
	IntelJson reader = { reading->input, capture, tokener, .channels = channels,
			     .titles = &titles };
	Line line;

	while (!reader.error && !capture->error && input_next_line(reading->input, &line))
		feed_line(&reader, &line);
	if (reader.error) {
		g_propagate_error(error, reader.error);
		return false;
	}
	if (!reader.samples)
		return input_fail(reading->input, error, "the log has no whole sample");
	if (reader.sample_size)
		capture_degrade(capture, STATUS_INCOMPLETE,
				"the last sample is cut off on line %" PRId64,
				input_line_number(reading->input));
	capture->span_ns = round_to_integer(reader.interval.start + reader.interval.duration);
	return reading_add(reading, g_steal_pointer(&capture), error);
}

const Format intel_json_format = { "JSON log of intel_gpu_top", recognise, read_json };
