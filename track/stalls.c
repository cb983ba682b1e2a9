#include "stalls.h"

/* A call must be well past the bar for a stall, or a slightly faster day would hide it. */
#define LEAST_SEVERITY 2
/* A busy machine stalls any call now and then. */
#define MOST_SHARE_WITHOUT 0.25
/* A lone call must stall in so many runs. */
#define RUNS_FOR_ONE_CALL 4
/* So many of a pair's calls are no spikes, but a scene or a pass that is slower. */
#define LEAST_STEADY_SHARE 0.1

/* A call of the trace that stalled in any of the runs. */
typedef struct {
	Culprit culprit;
	double usual_ns, pair_calls, whole_ns;
	GArray *runs; /* where it did, ascending */
	GArray *durations, *severities;
} StalledCall;

struct Stalls {
	const RunSeries *runs;
	GPtrArray *calls;  /* StalledCall */
	GPtrArray *by_run; /* for each run, an array of those that stalled in it */
};

static void
stalled_call_free(void *data)
{
	StalledCall *call = data;

	g_array_unref(call->runs);
	g_array_unref(call->durations);
	g_array_unref(call->severities);
	g_free(call);
}

void
stalls_free(Stalls *stalls)
{
	if (!stalls)
		return;
	g_ptr_array_unref(stalls->calls);
	g_ptr_array_unref(stalls->by_run);
	g_free(stalls);
}

typedef struct {
	size_t run, row;
} RowOfRun;

static int
compare_runs(const void *a, const void *b)
{
	return COMPARE(((const RowOfRun *)a)->run, ((const RowOfRun *)b)->run);
}

static void
add_call(Stalls *stalls, GHashTable *places, const Table *rows, size_t first, size_t end)
{
	g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(RowOfRun));
	g_autoptr(GArray) usual = reals_new();
	StalledCall *call = g_new(StalledCall, 1);

	*call = (StalledCall){
		.culprit = culprit_of_row(rows, first),
		.pair_calls = table_real(rows, first, "calls"),
		.runs = integers_new(),
		.durations = reals_new(),
		.severities = reals_new(),
	};
	for (size_t row = first; row < end; row++) {
		RowOfRun entry = { index_of_integer(places, table_integer(rows, row, "run_id")),
				   row };

		g_array_append_val(order, entry);
		reals_add(usual, table_real(rows, row, "usual_ns"));
		call->whole_ns = fmax(call->whole_ns, table_real(rows, row, "whole_ns"));
	}
	g_array_sort(order, compare_runs);
	for (size_t i = 0; i < order->len; i++) {
		const RowOfRun *entry = &g_array_index(order, RowOfRun, i);

		/* A frame that is looped lists its calls again. */
		if (integers_contain(call->runs, (int64_t)entry->run))
			continue;
		integers_add(call->runs, (int64_t)entry->run);
		reals_add(call->durations, table_real(rows, entry->row, "duration_ns"));
		reals_add(call->severities, table_real(rows, entry->row, "severity"));
		g_ptr_array_add(stalls->by_run->pdata[entry->run], call);
	}
	call->usual_ns = fmax(median_of(usual), 1);
	g_ptr_array_add(stalls->calls, call);
}

Stalls *
stalls_read(Store *store, const RunSeries *runs, GError **error)
{
	g_autoptr(Table) rows = store_query(store, "track/calls:stalls",
					    BIND({ "runs", integer_list_value(runs->ids) }), error);
	g_autoptr(GHashTable) places = integers_index(runs->ids);

	if (!rows)
		return NULL;

	Stalls *stalls = g_new(Stalls, 1);

	*stalls = (Stalls){ runs, g_ptr_array_new_with_free_func(stalled_call_free),
			    g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref) };
	for (size_t run = 0; run < runs->ids->len; run++)
		g_ptr_array_add(stalls->by_run, g_ptr_array_new());
	for (size_t first = 0, end; first < rows->rows; first = end) {
		end = table_end_of_group(rows, first, "call_no frame clock function");
		add_call(stalls, places, rows, first, end);
	}
	return stalls;
}

/* Where a span's runs are in a call's arrays. */
static RunSpan
entries_in(const StalledCall *call, RunSpan runs)
{
	return (RunSpan){ integers_count_below(call->runs, (int64_t)runs.first),
			  integers_count_below(call->runs, (int64_t)runs.end) };
}

static size_t
length_of(RunSpan span)
{
	return span.end - span.first;
}

static bool
stalls_only_in(const StalledCall *call, RunSpan with, RunSpan without)
{
	RunSpan entries = entries_in(call, with);

	if (length_of(entries) < length_of(with) ||
	    (double)length_of(entries_in(call, without)) >
		    MOST_SHARE_WITHOUT * (double)length_of(without))
		return false;

	g_autoptr(GArray) severities = reals_slice(call->severities, entries.first, entries.end);

	return median_of(severities) >= LEAST_SEVERITY;
}

static size_t
stalls_of_pair(const Stalls *stalls, const StalledCall *call, size_t run)
{
	const GPtrArray *calls = stalls->by_run->pdata[run];
	size_t count = 0;

	for (size_t i = 0; i < calls->len; i++)
		count += culprits_overlap(&((const StalledCall *)calls->pdata[i])->culprit,
					  &call->culprit);
	return count;
}

/* How many calls of @call's pair would stall in all of @runs, if each run's fell at random. */
static double
coincidences(const Stalls *stalls, const StalledCall *call, RunSpan runs)
{
	double expected = call->pair_calls;

	for (size_t run = runs.first; run < runs.end; run++)
		expected *= (double)stalls_of_pair(stalls, call, run) / call->pair_calls;
	return expected;
}

/* For a Poisson count of mean m, the chance of k or more is at most m^k / k!. */
static double
p_value_of(const Stalls *stalls, const Stutter *stutter, RunSpan runs)
{
	g_autoptr(GHashTable) programs = g_hash_table_new(NULL, NULL);
	double count = stutter->calls->len, expected = 0;

	if (stutter->calls->len == 1 && length_of(runs) < RUNS_FOR_ONE_CALL)
		return 1;
	for (size_t i = 0; i < stutter->calls->len; i++) {
		const StalledCall *call = stutter->calls->pdata[i];

		if (g_hash_table_add(programs, GSIZE_TO_POINTER(call->culprit.program)))
			expected += coincidences(stalls, call, runs);
	}
	return fmin(1, exp(count * log(expected) - lgamma(count + 1)));
}

static void
join_stutter(GArray *stutters, StalledCall *call)
{
	for (size_t i = 0; i < stutters->len; i++) {
		Stutter *stutter = &g_array_index(stutters, Stutter, i);

		if (stutter->culprit.function != call->culprit.function ||
		    stutter->culprit.clock != call->culprit.clock)
			continue;
		if (stutter->culprit.program != call->culprit.program)
			stutter->culprit.program = ABSENT;
		g_ptr_array_add(stutter->calls, call);
		return;
	}

	Stutter stutter = { call->culprit, g_ptr_array_new() };

	g_ptr_array_add(stutter.calls, call);
	g_array_append_val(stutters, stutter);
}

static void
stutter_release(void *stutter)
{
	g_ptr_array_unref(((Stutter *)stutter)->calls);
}

GArray *
find_stutters(const Stalls *stalls, BuildSpan with, BuildSpan without)
{
	GArray *stutters = g_array_new(FALSE, FALSE, sizeof(Stutter));
	RunSpan runs = runs_of_builds(stalls->runs, with);
	const GPtrArray *candidates = stalls->by_run->pdata[runs.first];

	g_array_set_clear_func(stutters, stutter_release);
	for (size_t i = 0; i < candidates->len; i++)
		if (stalls_only_in(candidates->pdata[i], runs,
				   runs_of_builds(stalls->runs, without)))
			join_stutter(stutters, candidates->pdata[i]);
	for (size_t i = 0; i < stutters->len; i++) {
		Stutter *stutter = &g_array_index(stutters, Stutter, i);

		stutter->p_value = p_value_of(stalls, stutter, runs);
		if (stutter->calls->len >=
		    LEAST_STEADY_SHARE *
			    ((const StalledCall *)stutter->calls->pdata[0])->pair_calls)
			stutter->culprit.phase = CALL_PHASE_STEADY;
	}
	return stutters;
}

double
stutter_time(const Stutter *stutter, size_t run)
{
	double total_ns = 0;

	for (size_t i = 0; i < stutter->calls->len; i++) {
		const StalledCall *call = stutter->calls->pdata[i];
		RunSpan entry = entries_in(call, (RunSpan){ run, run + 1 });

		total_ns += length_of(entry) ? reals_data(call->durations)[entry.first]
					     : call->usual_ns;
	}
	return total_ns;
}

double
stutter_whole_ns(const Stutter *stutter)
{
	return ((const StalledCall *)stutter->calls->pdata[0])->whole_ns;
}
