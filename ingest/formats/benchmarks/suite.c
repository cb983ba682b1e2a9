#include "suite.h"

#include "../../labels.h"

Capture *
suite_capture_new(const char *format, const char *suite, const char *name)
{
	Capture *capture = capture_new(format, RANK_BENCHMARK, "benchmark");

	capture->labels.text[LABEL_WORKLOAD] = intern(name ? name : suite);
	if (suite)
		tags_set(&capture->tags, SUITE_TAG, suite);
	if (name)
		tags_set(&capture->tags, CASE_TAG, name);
	return capture;
}

bool
suite_check_limits(const Input *input, size_t earlier, const char *name, GError **error)
{
	if (earlier >= MAX_CASES)
		return input_fail(input, error, "more than %d results, which is the limit",
				  MAX_CASES);
	return strlen(name) <= MAX_CASE_NAME ||
	       input_fail(input, error,
			  "the name '%.40s...' is longer than %d bytes, which is the limit", name,
			  MAX_CASE_NAME);
}

bool
suite_add(Reading *reading, Capture *capture, GError **error)
{
	if (reading->options->one_run && reading->captures->len) {
		capture_free(capture);
		return fail(error, ERROR_INPUT,
			    "%s: each of its results is a run, so it cannot be part of one",
			    input_name(reading->input));
	}
	return reading_add(reading, capture, error);
}
