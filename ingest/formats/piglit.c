/*
 * The results.json of piglit's replayer in profile mode, as Mesa's CI writes it: a run per trace.
 */
#include "document.h"

#include <inttypes.h>

#define TRACE_PREFIX "trace@"

/* The output of glxinfo comes first, and may fill the head. */
static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, "\\A\\s*\\{") &&
	       head_matches(head,
			    "\"" TRACE_PREFIX "[^\"]*\"\\s*:\\s*\\{|\"TestrunResult\"|"
			    "\"system\"\\s*:\\s*\\{\\s*\"(glxinfo|wglinfo|clinfo|lspci|uname)\"");
}

static GArray *
system_tags(json_object *results)
{
	static const struct {
		const char *key, *pointer, *pattern;
	} fields[] = {
		{ "vendor", "/info/system/glxinfo", "OpenGL vendor string: (.*)" },
		{ "renderer", "/info/system/glxinfo", "OpenGL renderer string: (.*)" },
		{ "gl_version", "/info/system/glxinfo", "OpenGL version string: (.*)" },
		{ "driver_version", "/info/system/glxinfo",
		  "OpenGL version string: (?:.*Mesa |.* )(.*)" },
		{ "kernel", "/info/system/uname", "^\\S+ \\S+ (\\S+)" },
	};
	GArray *tags = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
		g_auto(GStrv) parts = g_regex_split_simple(
			fields[i].pattern, document_text(results, fields[i].pointer), G_REGEX_RAW,
			0);

		if (g_strv_length(parts) > 1)
			tags_set(&tags, fields[i].key, parts[1]);
	}
	return tags;
}

/* @name is DEVICE@FOLDER@FILE, with any number of folders. */
static void
label_capture(Capture *capture, const char *name, json_object *test)
{
	g_auto(GStrv) parts = g_strsplit(name, "@", 2);
	json_object *start = document_find(test, "/time/start", json_type_double);
	double seconds = start ? json_object_get_double(start) : 0;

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

static bool
add_trace(Reading *reading, const char *name, json_object *test, const GArray *tags, GError **error)
{
	g_autoptr(Capture) capture = capture_new("piglit", RANK_BENCHMARK, "piglit");
	const char *result = document_text(test, "/result");
	const char *workload;

	label_capture(capture, name, test);
	workload = capture->labels.text[LABEL_WORKLOAD];
	tags_set_all(&capture->tags, tags);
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
read_piglit(Reading *reading, GError **error)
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

const Format piglit_format = { "piglit result without profiled traces", recognise, read_piglit };
