#include "streams.h"

#include <inttypes.h>

#define MOST_LISTED 20

static const StreamChoice *
choice_at(const GArray *choices, guint place)
{
	return &g_array_index(choices, StreamChoice, place);
}

static bool
fail_on_process(const GArray *choices, const Reading *reading, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (guint i = 0; i < MIN(choices->len, MOST_LISTED); i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "", choice_at(choices, i)->name);
	return fail(error, ERROR_INPUT, "%s: no frames are from the process '%s'; it has %s",
		    input_name(reading->input), reading->options->process, names->str);
}

/* Measured on another stream than the likeliest, the same file is another capture. */
static bool
tell_apart(Capture *capture, Input *input, GError **error)
{
	Hash hash;

	if (!input_finish(input, &hash, error))
		return false;

	g_autofree char *identity = g_strconcat(hash.digits, "#", capture->stream, NULL);

	capture->hash = hash_bytes(identity, strlen(identity));
	return true;
}

bool
measure_stream(Capture *capture, const GArray *choices, const Reading *reading, guint *place,
	       GError **error)
{
	const char *process = reading->options->process;

	*place = 0;
	while (process && *place < choices->len && !choice_at(choices, *place)->is_asked_for)
		++*place;
	if (*place == choices->len)
		return fail_on_process(choices, reading, error);

	const StreamChoice *chosen = choice_at(choices, *place);

	capture->stream = chosen->name;
	capture->labels.text[LABEL_WORKLOAD] = chosen->program;
	capture_diagnose(capture, "several_streams", !process && choices->len > 1,
			 "of %u streams, %s with %" PRId64
			 " frames is measured; --process chooses another",
			 choices->len, chosen->name, chosen->frames);
	return *place == 0 || tell_apart(capture, reading->input, error);
}
