#include "stalls.h"

/* A call must be well past the bar for a stall, or a slightly faster day would hide it. */
#define LEAST_SEVERITY 2
/* A busy machine stalls any call now and then. */
#define MOST_SHARE_WITHOUT 0.25
/* A lone call must stall in so many runs. */
#define RUNS_FOR_ONE_CALL 4
/* So many of a pair's calls are no spikes, but a scene or a pass that is slower. */
#define LEAST_STEADY_SHARE 0.1

/* The statement's columns. */
enum {
	CELL_RUN,
	CELL_CLOCK,
	CELL_FRAME,
	CELL_CALL_NO,
	CELL_FUNCTION,
	CELL_PROGRAM,
	CELL_CALLS,
	CELL_DURATION,
	CELL_USUAL,
	CELL_SEVERITY,
};

typedef struct {
	size_t run;
	double duration_ns, usual_ns, severity;
} Occurrence;

/* A call of the trace that stalled in any of the runs. */
typedef struct {
	int64_t frame, call_no;
	Culprit culprit;
	double pair_calls;
	GArray *occurrences; /* by run */
	GArray *runs;	     /* theirs */
	double usual_ns;
} StalledCall;

struct Stalls {
	const RunSeries *runs;
	GPtrArray *calls;	      /* StalledCall, in the order of the trace */
	GPtrArray *by_run;	      /* for each run, an array of those that stalled in it */
	double whole_ns[CALL_CLOCKS]; /* the cost of a typical run */
};

static void
stalled_call_free(void *data)
{
	StalledCall *call = data;

	g_array_unref(call->occurrences);
	g_array_unref(call->runs);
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

static const Occurrence *
occurrence_at(const StalledCall *call, size_t index)
{
	return &g_array_index(call->occurrences, Occurrence, index);
}

static guint
hash_call(const void *call)
{
	return (guint)((const StalledCall *)call)->call_no;
}

static int
compare_calls_in_trace(const StalledCall *x, const StalledCall *y)
{
	if (x->culprit.clock != y->culprit.clock)
		return COMPARE(x->culprit.clock, y->culprit.clock);
	if (x->frame != y->frame)
		return COMPARE(x->frame, y->frame);
	if (x->call_no != y->call_no)
		return COMPARE(x->call_no, y->call_no);
	if (x->culprit.program != y->culprit.program)
		return COMPARE(x->culprit.program, y->culprit.program);
	return strcmp(x->culprit.function, y->culprit.function);
}

static gboolean
same_call(const void *a, const void *b)
{
	return compare_calls_in_trace(a, b) == 0;
}

static int
compare_pointed_calls(const void *a, const void *b)
{
	return compare_calls_in_trace(*(StalledCall *const *)a, *(StalledCall *const *)b);
}

static StalledCall *
call_of_row(Stalls *stalls, GHashTable *known, const Value *row)
{
	StalledCall key = {
		.frame = value_integer(&row[CELL_FRAME]),
		.call_no = value_integer(&row[CELL_CALL_NO]),
		.culprit = { value_text(&row[CELL_FUNCTION]), value_integer(&row[CELL_PROGRAM]),
			     call_clock_from_name(value_text(&row[CELL_CLOCK])),
			     CALL_PHASE_SPIKES },
	};
	StalledCall *call = g_hash_table_lookup(known, &key);

	if (call)
		return call;
	call = g_memdup2(&key, sizeof(key));
	call->culprit.function = intern(key.culprit.function);
	call->occurrences = g_array_new(FALSE, FALSE, sizeof(Occurrence));
	call->runs = integers_new();
	g_ptr_array_add(stalls->calls, call);
	g_hash_table_add(known, call);
	return call;
}

static bool
read_occurrences(Store *store, Stalls *stalls, GError **error)
{
	g_autoptr(Cursor) cursor =
		store_stream(store, "track/calls:stalls",
			     BIND({ "runs", integer_list_value(stalls->runs->ids) }), error);
	g_autoptr(GHashTable) places = integers_index(stalls->runs->ids);
	g_autoptr(GHashTable) known = g_hash_table_new(hash_call, same_call);

	if (!cursor)
		return false;
	while (cursor_next(cursor)) {
		const Value *row = cursor->row;
		StalledCall *call = call_of_row(stalls, known, row);
		Occurrence occurrence = { index_of_integer(places, value_integer(&row[CELL_RUN])),
					  value_real(&row[CELL_DURATION]),
					  value_real(&row[CELL_USUAL]),
					  value_real(&row[CELL_SEVERITY]) };

		call->pair_calls = fmax(call->pair_calls, value_real(&row[CELL_CALLS]));
		g_array_append_val(call->occurrences, occurrence);
	}
	return cursor_finish(cursor, error);
}

static int
compare_occurrences(const void *a, const void *b)
{
	const Occurrence *x = a, *y = b;

	if (x->run != y->run)
		return COMPARE(x->run, y->run);
	return COMPARE(y->severity, x->severity);
}

/* A frame that is looped lists its calls again, so only the worst of each run is kept. */
static void
index_call(Stalls *stalls, StalledCall *call)
{
	g_autoptr(GArray) usual = reals_new();

	g_array_sort(call->occurrences, compare_occurrences);
	for (size_t i = 0; i < call->occurrences->len; i++) {
		Occurrence occurrence = *occurrence_at(call, i);
		guint kept = call->runs->len;

		if (kept && occurrence_at(call, kept - 1)->run == occurrence.run)
			continue;
		g_array_index(call->occurrences, Occurrence, kept) = occurrence;
		integers_add(call->runs, (int64_t)occurrence.run);
		reals_add(usual, occurrence.usual_ns);
		g_ptr_array_add(stalls->by_run->pdata[occurrence.run], call);
	}
	g_array_set_size(call->occurrences, call->runs->len);
	call->usual_ns = fmax(median_of(usual), 1);
}

static bool
read_typical_cost(Store *store, Stalls *stalls, CallClock clock, GError **error)
{
	g_autoptr(Table) rows = store_query(store, "track/calls:costs",
					    BIND({ "runs", integer_list_value(stalls->runs->ids) },
						 { "clock", text_value(call_clock_name(clock)) }),
					    error);
	g_autoptr(GArray) costs = reals_new();

	if (!rows)
		return false;
	for (size_t row = 0; row < rows->rows; row++)
		reals_add(costs, table_real(rows, row, "value"));
	stalls->whole_ns[clock] = median_of(costs);
	return true;
}

Stalls *
stalls_read(Store *store, const RunSeries *runs, GError **error)
{
	g_autoptr(Stalls) stalls = g_new(Stalls, 1);

	*stalls = (Stalls){ runs, g_ptr_array_new_with_free_func(stalled_call_free),
			    g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref) };
	for (size_t run = 0; run < runs->ids->len; run++)
		g_ptr_array_add(stalls->by_run, g_ptr_array_new());
	if (!read_occurrences(store, stalls, error))
		return NULL;
	for (CallClock clock = 0; clock < CALL_CLOCKS; clock++)
		if (!read_typical_cost(store, stalls, clock, error))
			return NULL;
	g_ptr_array_sort(stalls->calls, compare_pointed_calls);
	for (size_t i = 0; i < stalls->calls->len; i++)
		index_call(stalls, stalls->calls->pdata[i]);
	return g_steal_pointer(&stalls);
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

	g_autoptr(GArray) severities = reals_new();

	for (size_t i = entries.first; i < entries.end; i++)
		reals_add(severities, occurrence_at(call, i)->severity);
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
	return fmin(1, exp(count * log(expected) - log_gamma(count + 1)));
}

static void
join_stutter(GArray *stutters, StalledCall *call)
{
	for (size_t i = 0; i < stutters->len; i++) {
		Stutter *stutter = &g_array_index(stutters, Stutter, i);

		if (!same_function(&stutter->culprit, &call->culprit))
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

void
stutter_release(Stutter *stutter)
{
	g_ptr_array_unref(stutter->calls);
}

GArray *
find_stutters(const Stalls *stalls, BuildSpan with, BuildSpan without)
{
	GArray *stutters = g_array_new(FALSE, FALSE, sizeof(Stutter));
	RunSpan runs = runs_of_builds(stalls->runs, with);
	const GPtrArray *candidates = stalls->by_run->pdata[runs.first];

	g_array_set_clear_func(stutters, (GDestroyNotify)stutter_release);
	for (size_t i = 0; i < candidates->len; i++)
		if (stalls_only_in(candidates->pdata[i], runs,
				   runs_of_builds(stalls->runs, without)))
			join_stutter(stutters, candidates->pdata[i]);
	for (size_t i = 0; i < stutters->len; i++) {
		Stutter *stutter = &g_array_index(stutters, Stutter, i);

		stutter->whole_ns = stalls->whole_ns[stutter->culprit.clock];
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

		total_ns += length_of(entry) ? occurrence_at(call, entry.first)->duration_ns
					     : call->usual_ns;
	}
	return total_ns;
}
