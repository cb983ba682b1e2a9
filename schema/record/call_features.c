/* Chooses and computes a replay's features and stalls from its summed-up calls. */
#include "call_groups.h"

/* How many of the costliest are kept, on each clock. */
#define MOST_PAIRS (COMPARED_PAIRS * 3 / 2)
#define MOST_FUNCTIONS 24
#define MOST_STARTUP_FUNCTIONS 12
#define MOST_LONG_CALLS_OF_PAIR 64
#define MOST_STALLS 256

#define LEAST_CALLS_IN_STRETCH 6

static const char *const clock_names[] = { "cpu", "gpu" };
static const char *const phase_names[] = { "steady", "start-up", "spikes" };

const char *
call_clock_name(CallClock clock)
{
	return clock_names[clock];
}

const char *
call_phase_name(CallPhase phase)
{
	return phase_names[phase];
}

CallClock
call_clock_from_name(const char *name)
{
	return same_text(name, clock_names[CALL_CLOCK_GPU]) ? CALL_CLOCK_GPU : CALL_CLOCK_CPU;
}

CallPhase
call_phase_from_name(const char *name)
{
	for (CallPhase phase = CALL_PHASE_STARTUP; phase < CALL_PHASES; phase++)
		if (same_text(name, phase_names[phase]))
			return phase;
	return CALL_PHASE_STEADY;
}

void
stretches_add_all(Stretches *into, const Stretches *from)
{
	for (size_t i = 0; i < STRETCHES; i++) {
		into->log2_sums[i] += from->log2_sums[i];
		into->calls[i] += from->calls[i];
	}
}

void
stretches_double(Stretches *stretches)
{
	Stretches doubled = { 0 };

	for (size_t i = 0; i < STRETCHES; i++) {
		doubled.log2_sums[i / 2] += stretches->log2_sums[i];
		doubled.calls[i / 2] += stretches->calls[i];
	}
	*stretches = doubled;
}

static int
compare_long_calls(const void *a, const void *b)
{
	return COMPARE(((const LongCall *)b)->ns, ((const LongCall *)a)->ns);
}

static void
keep_longest(Times *times)
{
	if (times->long_calls->len <= MOST_LONG_CALLS_OF_PAIR)
		return;
	g_array_sort(times->long_calls, compare_long_calls);
	g_array_set_size(times->long_calls, MOST_LONG_CALLS_OF_PAIR);
	times->long_from_ns =
		g_array_index(times->long_calls, LongCall, MOST_LONG_CALLS_OF_PAIR - 1).ns + 1;
}

void
times_add_long_call(Times *times, LongCall call)
{
	if (!times->long_calls)
		times->long_calls = g_array_new(FALSE, FALSE, sizeof(LongCall));
	g_array_append_val(times->long_calls, call);
	if (times->long_calls->len == 2 * MOST_LONG_CALLS_OF_PAIR)
		keep_longest(times);
}

/* Interference only adds time, so the faster half is the steadiest. The slower has the rest. */
static CallFeature
steady_feature(const Times *times, int64_t stretch_frames)
{
	CallFeature feature = {
		.calls = times->steady.count,
		.low_ns = sketch_geometric_mean(&times->steady, 0.05, 0.5),
		.high_ns = sketch_geometric_mean(&times->steady, 0.5, 0.95),
		.stretch_frames = stretch_frames,
	};

	for (size_t i = 0; i < STRETCHES; i++) {
		uint32_t calls = times->stretches.calls[i];

		feature.stretch_ns[i] = NAN;
		if (calls >= LEAST_CALLS_IN_STRETCH)
			feature.stretch_ns[i] = exp2(times->stretches.log2_sums[i] / calls);
	}
	return feature;
}

/* The plain mean shows one long call among short ones, such as the draw that compiles. */
static CallFeature
startup_feature(const Times *times)
{
	CallFeature feature = {
		.calls = times->startup.count,
		.low_ns = sketch_geometric_mean(&times->startup, 0, 1),
		.high_ns = fmax((double)times->startup.sum / (double)times->startup.count, 1),
		.stretch_frames = ABSENT,
	};

	for (size_t i = 0; i < STRETCHES; i++)
		feature.stretch_ns[i] = NAN;
	return feature;
}

/* One clock and phase of a capture. */
typedef struct {
	const SummaryTaker *taker;
	CallClock clock;
	CallPhase phase;
	int64_t stretch_frames;
	double whole_ns;
} Ledger;

/* Both quartiles count, so that the slower calls of a mixed pair do. */
static double
cost_of(const Ledger *ledger, const Group *group)
{
	const Times *times = &group->times[ledger->clock];

	if (ledger->phase == CALL_PHASE_STARTUP)
		return (double)times->startup.sum;
	if (!times->steady.count)
		return 0;
	return (double)times->steady.count *
	       (sketch_quantile(&times->steady, 0.25) + sketch_quantile(&times->steady, 0.75)) / 2;
}

typedef struct {
	const Group *group;
	double cost_ns;
} Candidate;

static int
compare_candidates(const void *a, const void *b)
{
	return COMPARE(((const Candidate *)b)->cost_ns, ((const Candidate *)a)->cost_ns);
}

/* The groups that take any time, the costliest first. */
static GArray *
rank_groups(const Ledger *ledger, const GList *groups)
{
	GArray *ranked = g_array_new(FALSE, FALSE, sizeof(Candidate));

	for (; groups; groups = groups->next) {
		Candidate candidate = { groups->data, cost_of(ledger, groups->data) };

		if (candidate.cost_ns > 0)
			g_array_append_val(ranked, candidate);
	}
	g_array_sort(ranked, compare_candidates);
	return ranked;
}

static double
whole_cost(const GArray *ranked)
{
	double whole_ns = 0;

	for (size_t i = 0; i < ranked->len; i++)
		whole_ns += g_array_index(ranked, Candidate, i).cost_ns;
	return whole_ns;
}

static void
record_costliest(const Ledger *ledger, const GArray *ranked, size_t most)
{
	for (size_t i = 0; i < ranked->len && most > 0; i++) {
		const Candidate *candidate = &g_array_index(ranked, Candidate, i);
		const Times *times = &candidate->group->times[ledger->clock];
		CallFeature feature;

		if (ledger->phase == CALL_PHASE_STARTUP)
			feature = startup_feature(times);
		else if (times->steady.count >= ledger->taker->least_steady_calls)
			feature = steady_feature(times, ledger->stretch_frames);
		else
			continue;
		feature.clock = call_clock_name(ledger->clock);
		feature.phase = call_phase_name(ledger->phase);
		feature.function = candidate->group->function;
		feature.program = candidate->group->program;
		feature.share_pct = 100 * candidate->cost_ns / ledger->whole_ns;
		ledger->taker->feature(&feature, ledger->taker->data);
		most--;
	}
}

static void
add_stalls(const Ledger *ledger, Group *pair, double frame_ns, GArray *stalls)
{
	Times *times = &pair->times[ledger->clock];

	if (!times->long_calls)
		return;
	keep_longest(times);

	double usual_ns = sketch_quantile(&times->steady, 0.5);
	double least_excess_ns = fmax(LEAST_STALL_NS, fmax(usual_ns, frame_ns / 2));

	for (size_t i = 0; i < times->long_calls->len; i++) {
		const LongCall *call = &g_array_index(times->long_calls, LongCall, i);
		Stall stall = {
			.clock = call_clock_name(ledger->clock),
			.frame = call->frame,
			.call_no = call->call_no,
			.function = pair->function,
			.program = pair->program,
			.duration_ns = call->ns,
			.usual_ns = usual_ns,
			.calls = times->steady.count,
			.severity = ((double)call->ns - usual_ns) / least_excess_ns,
		};

		if (stall.severity >= 1)
			g_array_append_val(stalls, stall);
	}
}

static int
compare_stalls(const void *a, const void *b)
{
	return COMPARE(((const Stall *)b)->severity, ((const Stall *)a)->severity);
}

static void
record_stalls(const Ledger *ledger, const GList *pairs, int64_t steady_frames)
{
	g_autoptr(GArray) stalls = g_array_new(FALSE, FALSE, sizeof(Stall));

	for (; pairs; pairs = pairs->next)
		add_stalls(ledger, pairs->data, ledger->whole_ns / (double)steady_frames, stalls);
	g_array_sort(stalls, compare_stalls);
	for (size_t i = 0; i < MIN(stalls->len, MOST_STALLS); i++)
		ledger->taker->stall(&g_array_index(stalls, Stall, i), ledger->taker->data);
}

void
record_features(const SummaryTaker *taker, const GList *pairs, const GList *functions,
		int64_t stretch_frames, int64_t frames)
{
	for (CallClock clock = 0; clock < CALL_CLOCKS; clock++) {
		Ledger steady = { taker, clock, CALL_PHASE_STEADY, stretch_frames };
		Ledger startup = { taker, clock, CALL_PHASE_STARTUP };
		g_autoptr(GArray) of_pairs = rank_groups(&steady, pairs);
		g_autoptr(GArray) of_functions = rank_groups(&steady, functions);
		g_autoptr(GArray) of_startup = rank_groups(&startup, functions);

		steady.whole_ns = whole_cost(of_pairs);
		startup.whole_ns = whole_cost(of_startup);
		record_costliest(&steady, of_pairs, MOST_PAIRS);
		/* Where all pairs are compared, the whole functions would add nothing. */
		if (of_pairs->len > COMPARED_PAIRS)
			record_costliest(&steady, of_functions, MOST_FUNCTIONS);
		record_costliest(&startup, of_startup, MOST_STARTUP_FUNCTIONS);
		if (taker->stall)
			record_stalls(&steady, pairs, MAX(frames - 1, 1));
	}
}
