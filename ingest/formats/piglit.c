/*
 * piglit's replayer in profile mode: what it prints, and the results.json in which Mesa's CI
 * gathers that. Each trace is a run.
 */
#include "document.h"

#include "framehouse/fetched.h"

#include <inttypes.h>

#define TRACE_PREFIX "trace@"
#define REPLAY_MARK "[profile_trace] Running:"
#define RESULT_MARK "PIGLIT:"

/* The output of glxinfo comes first, and may fill the head. */
static bool
is_results_file(const char *head)
{
	return head_matches(head, "\\A\\s*\\{") &&
	       head_matches(head,
			    "\"" TRACE_PREFIX "[^\"]*\"\\s*:\\s*\\{|\"TestrunResult\"|"
			    "\"system\"\\s*:\\s*\\{\\s*\"(glxinfo|wglinfo|clinfo|lspci|uname)\"");
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return is_results_file(head) ||
	       head_matches(head, "^\\h*(\\Q" REPLAY_MARK "\\E|" RESULT_MARK ".*\"frame_times\")");
}

static GArray *
system_tags(json_object *results)
{
	GArray *tags = glxinfo_tags(document_text(results, "/info/system/glxinfo"));
	g_auto(GStrv) uname = g_strsplit(document_text(results, "/info/system/uname"), " ", 4);

	if (g_strv_length(uname) > 2)
		tags_set(&tags, "kernel", uname[2]);
	return tags;
}

/* @name is DEVICE@FOLDER@FILE, with any number of folders. */
static void
label_capture(Capture *capture, const char *name, json_object *test)
{
	g_auto(GStrv) parts = g_strsplit(name, "@", 2);
	double seconds = document_number(test, "/time/start");

	if (parts[0] && parts[1]) {
		capture->labels.text[LABEL_DEVICE] = intern(parts[0]);
		capture->labels.text[LABEL_WORKLOAD] = intern(g_strdelimit(parts[1], "@", '/'));
	} else {
		capture->labels.text[LABEL_WORKLOAD] = intern(name);
	}
	if (seconds > 0 && seconds < 1e11) {
		g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc((int64_t)seconds);

		capture->captured_at = texts_take(&capture->texts, format_time(time));
	}
}

/* They are the GPU times of one frame, replayed again and again. */
static bool
add_frames(Capture *capture, json_object *times, const Input *input, GError **error)
{
	for (size_t i = 0; i < array_length(times); i++) {
		json_object *time = array_item(times, i);
		Frame frame = frame_blank((int64_t)i);

		if (!json_object_is_type(time, json_type_int) &&
		    !json_object_is_type(time, json_type_double))
			return input_fail(input, error, "frame time %zu of '%s' is not a number", i,
					  capture->labels.text[LABEL_WORKLOAD]);
		frame.gpu_ns = round_to_integer(json_object_get_double(time));
		frame.impossible = frame.gpu_ns <= 0;
		capture_add_frame(capture, &frame);
	}
	return true;
}

static Capture *
piglit_capture_new(void)
{
	return capture_new("piglit", RANK_BENCHMARK, "piglit");
}

/* Takes @labelled, also on failure. */
static bool
add_outcome(Reading *reading, Capture *labelled, json_object *test, GError **error)
{
	g_autoptr(Capture) capture = labelled;
	const char *result = document_text(test, "/result");
	const char *workload = capture->labels.text[LABEL_WORKLOAD];

	if (!add_frames(capture, document_find(test, "/images/0/frame_times", json_type_array),
			reading->input, error))
		return false;
	if (!same_text(result, "pass"))
		capture_degrade(capture,
				same_text(result, "incomplete") ? STATUS_INCOMPLETE : STATUS_FAILED,
				"piglit's result for %s is '%.40s'", workload, result);
	else if (!capture->frame_count)
		capture_degrade(capture, STATUS_FAILED, "%s gave no frame times", workload);
	return reading_add(reading, g_steal_pointer(&capture), error);
}

static bool
add_trace(Reading *reading, const char *name, json_object *test, const GArray *tags, GError **error)
{
	Capture *capture = piglit_capture_new();

	label_capture(capture, name, test);
	tags_set_all(&capture->tags, tags);
	return add_outcome(reading, capture, test, error);
}

/* A trace may also have been skipped, or replayed only to compare its image. */
static bool
was_profiled(const char *name, json_object *test)
{
	const char *result = document_text(test, "/result");

	return g_str_has_prefix(name, TRACE_PREFIX) && !same_text(result, "skip") &&
	       !same_text(result, "notrun") &&
	       !strstr(document_text(test, "/command"), " compare trace ");
}

static bool
read_results_file(Reading *reading, GError **error)
{
	g_autoptr(Document) results = document_read(reading->input, error);

	if (!results)
		return false;

	json_object *tests = document_find(results->root, "/tests", json_type_object);
	g_autoptr(GArray) tags = system_tags(results->root);
	json_object_iter test;

	if (!tests)
		return true;
	json_object_object_foreachC (tests, test) {
		if (was_profiled(test.key, test.val) &&
		    !add_trace(reading, test.key + strlen(TRACE_PREFIX), test.val, tags, error))
			return false;
	}
	return long_arrays_check(results->long_arrays, error);
}

static bool
add_unfinished_replay(Reading *reading, GError **error)
{
	Capture *capture = piglit_capture_new();

	capture_degrade(capture, STATUS_INCOMPLETE,
			"the output is cut off: a replay has no result");
	return reading_add(reading, capture, error);
}

/* The frame times make up nearly all of the line, so that is where it is cut. */
static json_object *
parse_cut_result(const char *text)
{
	const char *comma = strrchr(text, ',');
	g_autofree char *whole = g_strndup(text, comma ? (size_t)(comma - text) : 0);
	g_autofree char *closed = g_strconcat(whole, "]}], \"result\": \"incomplete\"}", NULL);

	return json_parse(closed, "", NULL);
}

static bool
read_result_line(Reading *reading, const char *text, bool ended, GError **error)
{
	g_autoptr(json_object) test = json_parse(text, "", NULL);

	if (!test && !ended)
		test = parse_cut_result(text);
	if (!test && !ended)
		return add_unfinished_replay(reading, error);

	const char *trace = document_text(test, "/images/0/image_desc");

	if (!*trace)
		return input_fail(reading->input, error,
				  "what follows '" RESULT_MARK "' is not JSON that names a trace");

	Capture *capture = piglit_capture_new();

	capture->labels.text[LABEL_WORKLOAD] = intern(trace);
	return add_outcome(reading, capture, test, error);
}

static bool
read_output(Reading *reading, GError **error)
{
	bool is_replaying = false;
	Line line;

	while (input_next_line(reading->input, &line)) {
		const char *text = g_strchug(line.text);

		if (g_str_has_prefix(text, REPLAY_MARK)) {
			if (is_replaying && !add_unfinished_replay(reading, error))
				return false;
			is_replaying = true;
		} else if (g_str_has_prefix(text, RESULT_MARK) &&
			   (is_replaying || strstr(text, "\"frame_times\""))) {
			if (!read_result_line(reading, text + strlen(RESULT_MARK), line.ended,
					      error))
				return false;
			is_replaying = false;
		}
	}
	return !is_replaying || add_unfinished_replay(reading, error);
}

static bool
read_piglit(Reading *reading, GError **error)
{
	size_t size;

	if (is_results_file(input_buffered(reading->input, &size)))
		return read_results_file(reading, error);
	return read_output(reading, error);
}

const Format piglit_format = { "piglit result without profiled traces", recognise, read_piglit };
