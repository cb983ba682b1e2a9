/* An apitrace trace, which only `apitrace dump` can read, and a dump that was saved. */
#include "dump.h"

#include "framehouse/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <unistd.h>

#define COPY_SIZE ((size_t)256 * 1024)
#define LONGEST_COMPLAINT 300

/* It dumps every call, since its --grep takes longer than printing them. */
static GSubprocess *
start_apitrace(int trace, int output, int errors, GError **error)
{
	g_autoptr(GSubprocessLauncher) launcher =
		g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
	g_autoptr(GError) cause = NULL;

	g_subprocess_launcher_take_stdin_fd(launcher, dup(trace));
	g_subprocess_launcher_take_stdout_fd(launcher, output);
	g_subprocess_launcher_take_stderr_fd(launcher, dup(errors));

	GSubprocess *apitrace =
		g_subprocess_launcher_spawn(launcher, &cause, "apitrace", "dump", "--color=never",
					    "--thread-ids=yes", "/dev/stdin", NULL);

	if (!apitrace)
		fail(error, ERROR_INPUT,
		     "reading a trace takes apitrace; install it, or ingest the output of 'apitrace dump' (%s)",
		     cause->message);
	return apitrace;
}

static ApiTrace *
follow_apitrace(GSubprocess *apitrace, int output, int errors, const char *name, GError **error)
{
	g_autofree char *dump_name = g_strconcat(name, ": its dump", NULL);
	g_autoptr(Source) source = source_from_descriptor(output, NULL, NULL);
	g_autoptr(GError) refusal = NULL;
	g_autoptr(Input) input = input_new(source, dump_name, &refusal);
	g_autoptr(ApiTrace) trace = input ? read_dump(input, &refusal) : NULL;
	char complaint[LONGEST_COMPLAINT + 1] = "";

	if (!trace)
		g_subprocess_force_exit(apitrace);
	if (g_subprocess_wait_check(apitrace, NULL, NULL) && trace)
		return g_steal_pointer(&trace);
	if (pread(errors, complaint, LONGEST_COMPLAINT, 0) > 0 || !refusal)
		fail(error, ERROR_INPUT, "%s: apitrace dump failed: %.*s", name,
		     (int)strcspn(complaint, "\n"), complaint);
	else
		g_propagate_error(error, g_steal_pointer(&refusal));
	return NULL;
}

ApiTrace *
describe_trace(int descriptor, const char *name, GError **error)
{
	int errors = scratch_file(error), ends[2];

	if (errors < 0)
		return NULL;
	if (pipe2(ends, O_CLOEXEC) != 0) {
		fail(error, ERROR_STORE, "cannot start apitrace: %s", g_strerror(errno));
		close(errors);
		return NULL;
	}

	g_autoptr(GSubprocess) apitrace = start_apitrace(descriptor, ends[1], errors, error);
	ApiTrace *trace = apitrace ? follow_apitrace(apitrace, ends[0], errors, name, error) : NULL;

	close(ends[0]);
	close(errors);
	return trace;
}

/* apitrace seeks in a trace, and ours may come from a pipe or have been compressed. */
static bool
copy_input(Input *input, int copy, GError **error)
{
	g_autofree char *buffer = g_malloc(COPY_SIZE);

	for (size_t size; (size = input_read(input, buffer, COPY_SIZE));)
		if (!write_whole(copy, buffer, size, error))
			return false;
	return input_check(input, error);
}

/* Traces lie beside their profiles in many folders, where reading them unasked would take long. */
static bool
is_asked_for(Reading *reading)
{
	if (!reading->is_named)
		reading->skip_reason = g_strdup_printf(
			"%s: a trace holds no runs; name it to 'ingest' to store its shaders",
			input_name(reading->input));
	return reading->is_named;
}

static bool
read_trace(Reading *reading, GError **error)
{
	if (!is_asked_for(reading))
		return true;

	int copy = scratch_file(error);

	if (copy < 0)
		return false;
	if (copy_input(reading->input, copy, error))
		reading->trace = describe_trace(copy, input_name(reading->input), error);
	close(copy);
	return reading->trace != NULL;
}

/* "at", and the size of a chunk of at most 2 MiB. */
static bool
recognise_trace(const char *head, size_t size)
{
	return size > 6 && g_str_has_prefix(head, "at") && (uint8_t)head[4] < 0x20 && !head[5];
}

static bool
read_saved_dump(Reading *reading, GError **error)
{
	return !is_asked_for(reading) || (reading->trace = read_dump(reading->input, error));
}

static bool
recognise_dump(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, "\\A(.*\\R){0,20}?\\d+ (@\\w+ )?(gl|egl|wgl|cgl)\\w+\\(");
}

const Format api_trace_format = { "apitrace trace", recognise_trace, read_trace };
const Format dump_format = { "apitrace dump", recognise_dump, read_saved_dump };
