/* Reads what a workload printed or wrote. */
#include "patterns.h"
#include "replayers/instruments.h"
#include "results.h"

#include "framehouse/fetched.h"

#define SEARCHED_OUTPUT ((size_t)16 << 20)

static Capture *
timing_capture(const Results *results, bool output_was_read)
{
	const GArray *facts = job_facts(results->replay->workload);
	const char *started = tags_get(facts, "started"), *ended = tags_get(facts, "ended");
	Capture *capture = command_capture(results->worker, results->task);
	double from, to;

	if (started && ended && parse_real(started, &from) && parse_real(ended, &to))
		capture_measure(capture, "wall_time_ns", round((to - from) * 100) * 1e7);
	if (!output_was_read)
		attach_output(capture, results->replay->workload);
	capture_finish(capture, NULL);
	return capture;
}

static char *
keep_output(const Results *results, int output)
{
	const Device *device = results->worker->device;

	if (!device->keep_folder || output < 0 || takes_pictures(results->task->recipe))
		return NULL;

	g_autofree char *own_suffix = g_strdup_printf(".%s.prof", device->name);

	return keep_file(results->worker, results->task, results->replay, output,
			 device->keep_folder,
			 device->keep_suffix ? device->keep_suffix : own_suffix);
}

/* Which of the job's files holds the result. */
static const char *
output_name(const Results *results)
{
	if (results->task->recipe->instrument)
		return "recording";
	return strstr(results->replay->command, OUTPUT_PLACEHOLDER) ? "output" : "stdout";
}

/* Only a command of the user's may print what is no result. */
static bool
allow_no_result(const Results *results, GError **error)
{
	const Instrument *instrument = results->task->recipe->instrument;

	if (instrument)
		return fail(error, ERROR_DEVICE, "%s recorded nothing; %s", instrument->title,
			    instrument->advice);
	if (results->task->workload->program || !same_text(output_name(results), "stdout"))
		return fail(error, ERROR_DEVICE, "its output is empty, or in no known format");
	return true;
}

static bool
check_complete(const GPtrArray *captures, GError **error)
{
	for (size_t i = 0; i < captures->len; i++) {
		const Capture *capture = captures->pdata[i];

		if (capture->status != STATUS_COMPLETE)
			return fail(error, ERROR_DEVICE, "%s", capture->problem);
	}
	return true;
}

/* @result is NULL if the output holds only the cases of a suite. */
static void
add_own_result(const Results *results, Capture *result)
{
	if (!result) {
		result = command_capture(results->worker, results->task);
		capture_finish(result, NULL);
	}
	if (results->task->loops)
		result->mode = mode_with(result->mode, MODE_LOOPED);
	g_ptr_array_add(results->captures, result);
	if (result->rank <= RANK_KERNEL_TRACE)
		g_ptr_array_add(results->captures, timing_capture(results, true));
}

/* One result that is not complete fails the replay, but the further ones are still stored. */
static bool
read_known_format(Results *results, const char *name, GError **error)
{
	const Recipe *recipe = results->task->recipe;
	g_autoptr(GPtrArray) captures = captures_of_descriptor(
		job_file(results->replay->workload, output_name(results)), name,
		takes_pictures(recipe) ? &recipe->snapshots : NULL, error);

	if (!captures || (!captures->len && !allow_no_result(results, error)))
		return false;
	if (!captures->len) {
		g_ptr_array_add(results->captures, timing_capture(results, false));
		return true;
	}

	bool complete = check_complete(captures, error);
	g_autoptr(Capture) own =
		is_case_of_suite(captures->pdata[0]) ? NULL : g_ptr_array_steal_index(captures, 0);

	g_ptr_array_extend_and_steal(results->others, g_steal_pointer(&captures));
	if (complete)
		add_own_result(results, g_steal_pointer(&own));
	return complete;
}

static bool
read_by_patterns(const Results *results, GError **error)
{
	g_autoptr(GString) output =
		job_text(results->replay->workload, output_name(results), SEARCHED_OUTPUT);
	g_autoptr(Capture) capture = command_capture(results->worker, results->task);

	capture->format = intern("patterns");
	if (!measure_by_patterns(capture, results->task->workload->patterns, output, error) ||
	    !capture_finish(capture, error))
		return false;
	g_ptr_array_add(results->captures, g_steal_pointer(&capture));
	return true;
}

static bool
has_report(const Results *results)
{
	const Recipe *recipe = results->task->recipe;

	return (recipe->measure || recipe->instrument) &&
	       !same_text(output_name(results), "stdout");
}

/* What a replayer printed while its result went to a file: its rate, or that it went wrong. */
static bool
read_report(const Results *results, GPtrArray *reports, GError **error)
{
	g_auto(Texts) texts = { 0 };
	g_autoptr(GPtrArray) captures = captures_of_descriptor(
		job_file(results->replay->workload, "stdout"),
		capture_name(&texts, results->worker, results->task, "report"), NULL, error);

	if (!captures || !check_complete(captures, error))
		return false;
	for (size_t i = 0; i < captures->len; i++) {
		Capture *capture = captures->pdata[i];

		if (capture->call_count)
			return fail(
				error, ERROR_DEVICE,
				"its arguments ask for a profile, which does not combine with %s",
				results->task->recipe->mode);
		/* The file is to speak for the run. */
		capture->rank = RANK_MONITOR;
		make_unique(capture);
	}
	g_ptr_array_extend_and_steal(reports, g_steal_pointer(&captures));
	return true;
}

bool
read_output(Results *results, GError **error)
{
	const Task *task = results->task;
	const Job *job = results->replay->workload;
	g_autofree char *failure = failure_of(job, task->workload->timeout_ns);
	g_autofree char *kept = keep_output(results, job_file(job, output_name(results)));
	g_autoptr(GPtrArray) reports = captures_new();
	g_auto(Texts) texts = { 0 };

	if (failure)
		return fail(error, ERROR_DEVICE, "%s", failure);
	if (task->workload->patterns->len)
		return read_by_patterns(results, error);
	if (has_report(results) && !read_report(results, reports, error))
		return false;
	if (!read_known_format(results,
			       kept ? kept : capture_name(&texts, results->worker, task, NULL),
			       error))
		return false;
	g_ptr_array_extend_and_steal(results->captures, g_steal_pointer(&reports));
	return true;
}
