#include "ingest_log.h"

#include <inttypes.h>

#define PROGRESS_INTERVAL_US 100000

static void
show_progress(const char *name, int64_t done, int64_t total, void *data)
{
	IngestLog *log = data;
	int64_t now_us = g_get_monotonic_time();

	if (now_us - log->shown_us < PROGRESS_INTERVAL_US)
		return;
	log->shown_us = now_us;

	double rate = (double)done * G_USEC_PER_SEC / (double)(now_us - log->started_us);
	g_autofree char *amount = readable_quantity((double)done, "bytes");
	g_autofree char *speed = readable_quantity(rate, "bytes");
	g_autofree char *line =
		done > 0 && done <= total
			? g_strdup_printf("%3" PRId64 "%%  %s  %s/s  %.0f s left  %s",
					  100 * done / total, amount, speed,
					  ceil((double)(total - done) / rate), name)
			: g_strdup_printf("%s  %s/s  %s", amount, speed, name);

	print_status(line);
}

static void
show_warning(const char *message, G_GNUC_UNUSED void *data)
{
	print_warning("%s", message);
}

static void
describe_run(IngestLog *log, size_t row, const Run *run)
{
	table_set(log->files, row, "run", integer_value(run->id ? run->id : ABSENT));
	table_set(log->files, row, "device", text_value(run->labels.text[LABEL_DEVICE]));
	table_set(log->files, row, "workload", text_value(run->labels.text[LABEL_WORKLOAD]));
	table_set(log->files, row, "build", text_value(run->labels.text[LABEL_BUILD]));
	table_set(log->files, row, "mode", text_value(run_primary(run)->mode));
	table_set(log->files, row, "status", text_value(status_name(run_primary(run)->status)));
}

/* A path that is refused may be a URI, typed without --db. */
static void
set_without_passwords(IngestLog *log, size_t row, const char *column, const char *text)
{
	g_autofree char *hidden = hide_passwords(text);

	table_set(log->files, row, column, text_value(hidden));
}

static void
note_file(const IngestReport *report, void *data)
{
	static const char *const outcomes[] = { "stored", "present", "skipped", "refused" };
	IngestLog *log = data;
	size_t row = table_add_empty_row(log->files);

	log->outcomes[report->outcome]++;
	log->new_runs += report->new_runs;
	table_set(log->files, row, "file", text_value(report->name));
	table_set(log->files, row, "outcome",
		  text_value(log->dry_run && report->outcome == OUTCOME_STORED
				     ? "new"
				     : outcomes[report->outcome]));
	table_set(log->files, row, "new_runs", integer_value(report->new_runs));
	if (report->reason)
		set_without_passwords(log, row, "reason",
				      report->reason + strlen(report->name) +
					      strspn(report->reason + strlen(report->name), ": "));
	if (report->only_run)
		describe_run(log, row, report->only_run);
	if (report->outcome == OUTCOME_REFUSED) {
		set_without_passwords(log, row, "file", report->name);
		print_error("%s", report->reason);
	}
}

void
ingest_log_init(IngestLog *log, bool dry_run)
{
	*log = (IngestLog){
		.observer = { show_progress, show_warning, note_file, log },
		.dry_run = dry_run,
		.files = table_new(
			"file outcome run new_runs device workload build mode status reason"),
		.started_us = g_get_monotonic_time(),
		.shown_us = g_get_monotonic_time(),
	};
}

void
ingest_log_release(IngestLog *log)
{
	table_free(log->files);
}

void
ingest_log_print(IngestLog *log, Invocation *call)
{
	const int64_t *files = log->outcomes;

	if (log->new_runs <= files[OUTCOME_STORED])
		table_hide(log->files, "new_runs");
	table_hide_empty(log->files);
	table_note(log->files,
		   "%s %" PRId64 " new run%s from %" PRId64 " file%s; %" PRId64
		   " already present, %" PRId64 " skipped, %" PRId64 " refused",
		   log->dry_run ? "would store" : "stored", log->new_runs, plural(log->new_runs),
		   files[OUTCOME_STORED], plural(files[OUTCOME_STORED]), files[OUTCOME_PRESENT],
		   files[OUTCOME_SKIPPED], files[OUTCOME_REFUSED]);
	print_result(call, g_steal_pointer(&log->files));
	if (files[OUTCOME_REFUSED] && call->status == EXIT_DONE)
		call->status = EXIT_REFUSED;
}
