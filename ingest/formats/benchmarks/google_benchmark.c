/* The JSON of Google Benchmark. Each repetition of each benchmark is a run. */
#include "../document.h"
#include "suite.h"

#define DEPTH_OF_ROWS 2
#define MAX_ROW_KEYS 1000

typedef struct {
	Reading *reading;
	json_object *context, *rows;
	const char *program;  /* interned; NULL if it is not named */
	GHashTable *repeated; /* the names of the benchmarks whose repetitions are there */
	int64_t skipped;      /* rows that no run has told of yet */
} Report;

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, "\\A\\s*\\{\\s*\"(context|benchmarks)\"\\s*:") &&
	       head_matches(head, "\"(mhz_per_cpu|library_build_type|cpu_time)\"\\s*:");
}

static bool
is_set(json_object *row, const char *flag)
{
	return json_object_get_boolean(document_find(row, flag, json_type_boolean));
}

static const char *
benchmark_of(json_object *row)
{
	const char *name = document_text(row, "/run_name");

	return *name ? name : document_text(row, "/name");
}

/* Before version 1.5, only its name shows an aggregate. */
static bool
is_repetition(json_object *row)
{
	const char *type = document_text(row, "/run_type");

	if (*type)
		return same_text(type, "iteration");
	return !head_matches(benchmark_of(row), "_(mean|median|stddev|BigO|RMS)$");
}

static bool
stands_for_repetitions(const Report *report, json_object *row)
{
	return same_text(document_text(row, "/aggregate_name"), "median") &&
	       !g_hash_table_contains(report->repeated, benchmark_of(row));
}

static bool
is_counter(const char *key, json_object *value)
{
	static const char *const others[] = {
		"family_index", "per_family_instance_index",
		"repetitions",	"repetition_index",
		"threads",	"iterations",
		"real_time",	"cpu_time",
		NULL,
	};

	return *key && !g_strv_contains(others, key) && !isnan(document_number(value, ""));
}

static bool
measure_time(Capture *capture, const Input *input, json_object *row, const char *key,
	     GError **error)
{
	g_autofree char *one_unit = g_strconcat("1", document_text(row, "/time_unit"), NULL);
	double time = document_number(json_object_object_get(row, key), "");
	int64_t unit_ns;

	if (!parse_duration(one_unit, 0, &unit_ns) || unit_ns <= 0)
		return input_fail(input, error, "the 'time_unit' of %.60s is not ns, us, ms or s",
				  benchmark_of(row));
	if (!isfinite(time) || time < 0)
		return input_fail(input, error, "the '%s' of %.60s is not a time", key,
				  benchmark_of(row));
	capture_measure(capture, intern_printf("%s_ns", key), time * (double)unit_ns);
	return true;
}

static bool
measure_row(Capture *capture, const Input *input, json_object *row, GError **error)
{
	json_object_iter member;

	if (json_object_object_length(row) > MAX_ROW_KEYS)
		return input_fail(input, error, "%.60s has more than %d keys, which is the limit",
				  benchmark_of(row), MAX_ROW_KEYS);
	if (!measure_time(capture, input, row, "real_time", error) ||
	    !measure_time(capture, input, row, "cpu_time", error))
		return false;
	json_object_object_foreachC (row, member) {
		if (is_counter(member.key, member.val))
			capture_measure(capture, member.key, json_object_get_double(member.val));
	}
	return true;
}

static Capture *
described_capture(Report *report, const char *benchmark)
{
	Capture *capture = suite_capture_new("google-benchmark", report->program, benchmark);

	capture_set_time(capture, document_text(report->context, "/date"));
	tags_set(&capture->tags, "host", document_text(report->context, "/host_name"));
	tags_set(&capture->tags, "library_build_type",
		 document_text(report->context, "/library_build_type"));
	capture_diagnose(capture, "skipped_benchmark", report->skipped,
			 "benchmarks that skipped themselves give no run");
	report->skipped = 0;
	return capture;
}

static bool
add_run(Report *report, json_object *row, GError **error)
{
	g_autoptr(Capture) capture = described_capture(report, benchmark_of(row));

	tags_set(&capture->tags, "label", document_text(row, "/label"));
	if (is_set(row, "/error_occurred"))
		capture_degrade(capture, STATUS_FAILED, "%s reported an error: %s",
				benchmark_of(row), document_text(row, "/error_message"));
	else if (!measure_row(capture, report->reading->input, row, error))
		return false;
	if (!is_repetition(row))
		capture_diagnose(
			capture, "aggregates_only", 1,
			"%s has only aggregates, so its median is one run; without --benchmark_report_aggregates_only, each repetition is one",
			benchmark_of(row));
	return suite_add(report->reading, g_steal_pointer(&capture), error);
}

static bool
survey_rows(Report *report, GError **error)
{
	const Input *input = report->reading->input;

	for (size_t i = 0; i < array_length(report->rows); i++) {
		json_object *row = array_item(report->rows, i);

		if (!*benchmark_of(row))
			return input_fail(input, error, "entry %zu of 'benchmarks' has no name",
					  i + 1);
		if (!suite_check_limits(input, i, benchmark_of(row), error))
			return false;
		if (is_repetition(row))
			g_hash_table_add(report->repeated, g_strdup(benchmark_of(row)));
		report->skipped += is_set(row, "/skipped");
	}
	return true;
}

static bool
add_runs(Report *report, GError **error)
{
	for (size_t i = 0; i < array_length(report->rows); i++) {
		json_object *row = array_item(report->rows, i);

		if (is_set(row, "/skipped"))
			continue;
		if ((is_repetition(row) || stands_for_repetitions(report, row)) &&
		    !add_run(report, row, error))
			return false;
	}
	return true;
}

/* Which benchmark was running is unknown, so the run is the whole program's. */
static bool
add_unfinished_run(Report *report, GError **error)
{
	Capture *capture = described_capture(report, NULL);

	capture_degrade(capture, STATUS_INCOMPLETE,
			"the file is cut off, and may lack some benchmarks");
	return suite_add(report->reading, capture, error);
}

static const char *
program_of(json_object *context)
{
	const char *path = document_text(context, "/executable");
	const char *name = path + strlen(path);

	/* The path may be one of Windows. */
	while (name > path && !strchr("/\\", name[-1]))
		name--;
	return *name ? intern(name) : NULL;
}

static bool
read_report(Reading *reading, GError **error)
{
	g_autoptr(Document) document =
		document_read_maybe_cut(reading->input, DEPTH_OF_ROWS, error);

	if (!document)
		return false;

	g_autoptr(GHashTable) repeated =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	json_object *context = document_find(document->root, "/context", json_type_object);
	Report report = { reading, context,
			  document_find(document->root, "/benchmarks", json_type_array),
			  program_of(context), repeated };

	return survey_rows(&report, error) && add_runs(&report, error) &&
	       long_arrays_check(document->long_arrays, error) &&
	       (!document->is_cut || add_unfinished_run(&report, error));
}

const Format google_benchmark_format = { "report of Google Benchmark without results", recognise,
					 read_report };
