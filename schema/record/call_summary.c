/* Sums calls up by frame, and by function and program, in one pass and bounded memory. */
#include "call_groups.h"

#include "framehouse/long_hash.h"

#include <inttypes.h>

#define MAX_PAIRS 500000
#define RECENT_PAIRS 4096
#define LEAST_STEADY_CALLS 8

G_STATIC_ASSERT(LONGEST_CALL_NS <= SKETCH_MAX);

#define FUNCTION_BITS 16

G_STATIC_ASSERT(MAX_FUNCTIONS < 1 << FUNCTION_BITS);

static const CallField clock_fields[CALL_CLOCKS] = { CALL_CPU, CALL_GPU };

typedef struct {
	int64_t frame;
	int64_t calls, draws, pixels;
	int64_t time_ns[CALL_CLOCKS];
	int64_t first_start_ns, last_end_ns;
} FrameSums;

struct CallSummariser {
	int64_t longest_allowed_ns;
	GHashTable *pairs;	     /* key -> Group */
	Group *recent[RECENT_PAIRS]; /* spares the hash table nearly every look-up */
	bool too_many_pairs;
	Spool *frames;	  /* FrameSums, in order; a frame without calls may lack them */
	FrameSums frame;  /* the latest, which is not among them yet */
	int stretch_bits; /* a stretch has two to this many frames */
	XXH3_state_t *sequence;
	size_t function_count;
	int64_t impossible;
	int64_t first_impossible_call_no, first_impossible_ns;
};

/* Keys sort by program, and then by function. */
static inline int64_t
group_key(int64_t program, int64_t function)
{
	return program << FUNCTION_BITS | function;
}

static int64_t
function_of(const Group *group)
{
	return group->key & ((1 << FUNCTION_BITS) - 1);
}

static Group *
group_new(int64_t key)
{
	Group *group = g_new0(Group, 1);

	group->key = key;
	group->program = key >> FUNCTION_BITS;
	group->pixels = ABSENT;
	for (CallClock clock = 0; clock < CALL_CLOCKS; clock++) {
		group->times[clock].worst_ns = -1;
		group->times[clock].long_from_ns = LEAST_STALL_NS;
	}
	return group;
}

static void
group_free(void *data)
{
	Group *group = data;

	for (CallClock clock = 0; clock < CALL_CLOCKS; clock++) {
		sketch_release(&group->times[clock].steady);
		sketch_release(&group->times[clock].startup);
		g_clear_pointer(&group->times[clock].long_calls, g_array_unref);
	}
	g_free(group);
}

/* The low bits of the hash choose among the recent pairs, so the program must reach them. */
static guint
hash_key(const void *key)
{
	return (guint)((*(const uint64_t *)key * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

static GHashTable *
groups_new(void)
{
	return g_hash_table_new_full(hash_key, g_int64_equal, NULL, group_free);
}

static Group *
groups_get(GHashTable *groups, int64_t key)
{
	Group *group = g_hash_table_lookup(groups, &key);

	if (!group) {
		group = group_new(key);
		g_hash_table_insert(groups, &group->key, group);
	}
	return group;
}

static FrameSums
no_sums(int64_t frame)
{
	return (FrameSums){
		.frame = frame,
		.pixels = ABSENT,
		.time_ns = { ABSENT, ABSENT },
		.first_start_ns = ABSENT,
		.last_end_ns = ABSENT,
	};
}

CallSummariser *
call_summariser_new(int64_t longest_ns)
{
	CallSummariser *summariser = g_new0(CallSummariser, 1);

	summariser->longest_allowed_ns = longest_possible_call(longest_ns);
	summariser->pairs = groups_new();
	summariser->frames = spool_new();
	summariser->frame = no_sums(0);
	summariser->sequence = XXH3_createState();
	XXH3_128bits_reset(summariser->sequence);
	return summariser;
}

void
call_summariser_free(CallSummariser *summariser)
{
	if (!summariser)
		return;
	g_hash_table_unref(summariser->pairs);
	spool_free(summariser->frames);
	XXH3_freeState(summariser->sequence);
	g_free(summariser);
}

static inline Group *
pair_of(CallSummariser *summariser, const CallBlock *block, size_t row)
{
	int64_t function = block->column[CALL_FUNCTION][row];
	int64_t key = group_key(block->column[CALL_PROGRAM][row], function);
	Group **recent = &summariser->recent[hash_key(&key) % RECENT_PAIRS];

	if (G_UNLIKELY(!*recent || (*recent)->key != key)) {
		*recent = groups_get(summariser->pairs, key);
		if (!(*recent)->calls)
			(*recent)->draws = is_draw(block->functions[function]);
	}
	return *recent;
}

static inline void
accumulate(int64_t *sum, int64_t value)
{
	if (value != ABSENT && __builtin_add_overflow(*sum == ABSENT ? 0 : *sum, value, sum))
		*sum = INT64_MAX;
}

static inline size_t
stretch_of(const CallSummariser *summariser, int64_t frame)
{
	return (size_t)(frame - 1) >> summariser->stretch_bits;
}

static void
lengthen_stretches(CallSummariser *summariser)
{
	GHashTableIter pairs;
	Group *pair;

	g_hash_table_iter_init(&pairs, summariser->pairs);
	while (g_hash_table_iter_next(&pairs, NULL, (void **)&pair))
		for (CallClock clock = 0; clock < CALL_CLOCKS; clock++)
			stretches_double(&pair->times[clock].stretches);
	summariser->stretch_bits++;
}

static inline void
add_steady_time(Times *times, size_t stretch, LongCall call)
{
	sketch_add(&times->steady, call.ns);
	times->stretches.log2_sums[stretch] += quick_log2(call.ns);
	times->stretches.calls[stretch]++;
	if (G_UNLIKELY(call.ns >= times->long_from_ns))
		times_add_long_call(times, call);
}

/* Returns whether the call has a possible time on this clock. */
static inline bool
add_time(CallSummariser *summariser, const CallBlock *block, size_t row, CallClock clock,
	 Group *pair)
{
	int64_t ns = block->column[clock_fields[clock]][row],
		frame = block->column[CALL_FRAME][row];
	Times *times = &pair->times[clock];

	if (ns == ABSENT)
		return false;
	if (G_UNLIKELY(!is_possible_time(ns, summariser->longest_allowed_ns))) {
		if (!summariser->impossible++) {
			summariser->first_impossible_call_no = block->column[CALL_NO][row];
			summariser->first_impossible_ns = ns;
		}
		return false;
	}
	if (frame)
		add_steady_time(times, stretch_of(summariser, frame),
				(LongCall){ ns, frame, block->column[CALL_NO][row] });
	else
		sketch_add(&times->startup, ns);
	if (G_UNLIKELY(ns > times->worst_ns)) {
		times->worst_ns = ns;
		times->worst_frame = frame;
		times->worst_call_no = block->column[CALL_NO][row];
	}
	return true;
}

static inline void
add_call(CallSummariser *summariser, const CallBlock *block, size_t row, FrameSums *frame)
{
	Group *pair = pair_of(summariser, block, row);
	int64_t pixels = block->column[CALL_PIXELS][row],
		start_ns = block->column[CALL_CPU_START][row];
	int64_t end_ns;

	pair->calls++;
	frame->calls++;
	frame->draws += pair->draws;
	if (pixels >= 0) {
		accumulate(&pair->pixels, pixels);
		accumulate(&frame->pixels, pixels);
	}
	if (add_time(summariser, block, row, CALL_CLOCK_GPU, pair))
		accumulate(&frame->time_ns[CALL_CLOCK_GPU], block->column[CALL_GPU][row]);
	if (!add_time(summariser, block, row, CALL_CLOCK_CPU, pair))
		return;
	accumulate(&frame->time_ns[CALL_CLOCK_CPU], block->column[CALL_CPU][row]);
	if (start_ns >= 0 &&
	    !__builtin_add_overflow(start_ns, block->column[CALL_CPU][row], &end_ns)) {
		if (frame->first_start_ns == ABSENT)
			frame->first_start_ns = start_ns;
		frame->last_end_ns = MAX(frame->last_end_ns, end_ns);
	}
}

void
call_summariser_add(CallSummariser *summariser, const CallBlock *block)
{
	static const CallField identity[] = { CALL_NO, CALL_FUNCTION, CALL_PROGRAM };
	const int64_t *frames = block->column[CALL_FRAME];

	summariser->too_many_pairs |= g_hash_table_size(summariser->pairs) > MAX_PAIRS;
	for (size_t row = 0; row < block->rows && !summariser->too_many_pairs;) {
		int64_t number = frames[row];
		FrameSums sums = summariser->frame;

		if (number != sums.frame) {
			spool_write(summariser->frames, &summariser->frame, sizeof(FrameSums));
			sums = no_sums(number);
		}
		while (number > 0 && stretch_of(summariser, number) >= STRETCHES)
			lengthen_stretches(summariser);
		for (; row < block->rows && frames[row] == number; row++)
			add_call(summariser, block, row, &sums);
		summariser->frame = sums;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(identity); i++)
		XXH3_128bits_update(summariser->sequence, block->column[identity[i]],
				    block->rows * sizeof(int64_t));
	summariser->function_count = block->function_count;
}

int64_t
call_summariser_longest(const CallSummariser *summariser)
{
	GHashTableIter pairs;
	Group *pair;
	int64_t longest = 0;

	g_hash_table_iter_init(&pairs, summariser->pairs);
	while (g_hash_table_iter_next(&pairs, NULL, (void **)&pair))
		for (CallClock clock = 0; clock < CALL_CLOCKS; clock++)
			longest = MAX(longest, pair->times[clock].worst_ns);
	return longest;
}

static void
group_merge(Group *into, const Group *from)
{
	into->calls += from->calls;
	accumulate(&into->pixels, from->pixels);
	for (CallClock clock = 0; clock < CALL_CLOCKS; clock++) {
		Times *times = &into->times[clock];
		const Times *other = &from->times[clock];

		sketch_merge(&times->steady, &other->steady);
		sketch_merge(&times->startup, &other->startup);
		stretches_add_all(&times->stretches, &other->stretches);
		if (other->worst_ns > times->worst_ns) {
			times->worst_ns = other->worst_ns;
			times->worst_frame = other->worst_frame;
			times->worst_call_no = other->worst_call_no;
		}
	}
}

static bool
was_measured(CallFields unmeasured, CallField field)
{
	return !(unmeasured & CALL_BIT(field));
}

static ClockSummary
summarise_times(const Times *times, bool measured)
{
	Sketch all = { 0 };

	if (measured) {
		sketch_merge(&all, &times->steady);
		sketch_merge(&all, &times->startup);
	}

	bool any = all.count > 0;
	ClockSummary summary = {
		.calls = all.count,
		.total_ns = any ? all.sum : ABSENT,
		.min_ns = any ? all.min : ABSENT,
		.max_ns = any ? all.max : ABSENT,
		.deviation_ns = sketch_deviation(&all),
		.median_ns = sketch_quantile(&all, 0.5),
		.p90_ns = sketch_quantile(&all, 0.9),
		.p99_ns = sketch_quantile(&all, 0.99),
		.startup_ns = any ? times->startup.sum : ABSENT,
		.steady_calls = any ? times->steady.count : 0,
		.steady_median_ns = any ? sketch_quantile(&times->steady, 0.5) : NAN,
		.worst_frame = any ? times->worst_frame : ABSENT,
		.worst_call_no = any ? times->worst_call_no : ABSENT,
	};

	sketch_release(&all);
	return summary;
}

static CallSummary
record_group(const SummaryTaker *taker, const Group *group)
{
	CallSummary summary = {
		.function = group->function,
		.program = group->program,
		.calls = group->calls,
		.pixels = was_measured(taker->unmeasured, CALL_PIXELS) ? group->pixels : ABSENT,
		.cpu = summarise_times(&group->times[CALL_CLOCK_CPU],
				       was_measured(taker->unmeasured, CALL_CPU)),
		.gpu = summarise_times(&group->times[CALL_CLOCK_GPU],
				       was_measured(taker->unmeasured, CALL_GPU)),
	};

	taker->summary(&summary, taker->data);
	return summary;
}

static int
compare_groups(const void *a, const void *b)
{
	return COMPARE(((const Group *)a)->key, ((const Group *)b)->key);
}

static GList *
groups_in_order(GHashTable *groups)
{
	return g_list_sort(g_hash_table_get_values(groups), compare_groups);
}

static void
add_cost(double *cost, const ClockSummary *clock)
{
	if (clock->steady_calls)
		*cost = (isnan(*cost) ? 0 : *cost) +
			(double)clock->steady_calls * clock->steady_median_ns;
}

/*
 * Records the pairs of the program that @link starts, and the whole of it. Returns the next link.
 */
static const GList *
record_program(const SummaryTaker *taker, const GList *link, double *costs)
{
	Group *whole = group_new(((const Group *)link->data)->key);

	whole->function = "";
	for (; link && ((const Group *)link->data)->program == whole->program; link = link->next) {
		CallSummary summary = record_group(taker, link->data);

		add_cost(&costs[CALL_CLOCK_CPU], &summary.cpu);
		add_cost(&costs[CALL_CLOCK_GPU], &summary.gpu);
		group_merge(whole, link->data);
	}
	record_group(taker, whole);
	group_free(whole);
	return link;
}

CallTotals
call_summariser_hand_over(const CallSummariser *summariser, const char *const *names,
			  const SummaryTaker *taker)
{
	g_autoptr(GList) pairs = groups_in_order(summariser->pairs);
	g_autoptr(GHashTable) by_function = groups_new();
	CallTotals totals = { .cost_ns = { NAN, NAN } };

	for (const GList *link = pairs; link; link = link->next) {
		Group *pair = link->data, *whole = groups_get(by_function, function_of(pair));

		pair->function = whole->function = names[function_of(pair)];
		whole->program = ALL_PROGRAMS;
		group_merge(whole, pair);
		totals.draws += pair->draws ? pair->calls : 0;
	}
	for (const GList *link = pairs; link;)
		link = record_program(taker, link, totals.cost_ns);

	g_autoptr(GList) functions = groups_in_order(by_function);

	for (const GList *link = functions; link; link = link->next)
		record_group(taker, link->data);
	record_features(taker, pairs, functions, INT64_C(1) << summariser->stretch_bits,
			summariser->frame.frame + 1);
	return totals;
}

static void
keep_summary(const CallSummary *summary, void *capture)
{
	capture_add(capture, &call_summary_records, summary);
}

static void
keep_feature(const CallFeature *feature, void *capture)
{
	capture_add(capture, &call_feature_records, feature);
}

static void
keep_stall(const Stall *stall, void *capture)
{
	capture_add(capture, &stall_records, stall);
}

static void
record_groups(const CallSummariser *summariser, const char *const *names, Capture *capture)
{
	const SummaryTaker taker = { keep_summary, keep_feature,       keep_stall,
				     capture,	   LEAST_STEADY_CALLS, capture->unmeasured };
	CallTotals totals = call_summariser_hand_over(summariser, names, &taker);

	capture_measure(capture, "cpu_cost_ns", totals.cost_ns[CALL_CLOCK_CPU]);
	capture_measure(capture, "gpu_cost_ns", totals.cost_ns[CALL_CLOCK_GPU]);
	capture_measure(capture, "calls", (double)capture->call_count);
	capture_measure(capture, "draws", (double)totals.draws);
}

static void
fill_if_absent(int64_t *field, int64_t value, bool measured)
{
	if (*field == ABSENT && measured)
		*field = value;
}

typedef struct {
	CallFields unmeasured;
	Spool *sums;
	FrameSums next;	  /* the latest that was read */
	int64_t start_ns; /* where the frame before ended */
} FrameFilling;

/* Without a clock for the swaps, a frame lasts from the end of one's last call to the next's. */
static bool
fill_frame(Frame *frame, void *data, GError **error)
{
	FrameFilling *filling = data;
	bool timed = was_measured(filling->unmeasured, CALL_CPU_START);

	while (filling->next.frame < frame->frame && !spool_at_end(filling->sums))
		if (!spool_read(filling->sums, &filling->next, sizeof(FrameSums), error))
			return false;

	FrameSums sums =
		filling->next.frame == frame->frame ? filling->next : no_sums(frame->frame);
	int64_t start_ns = frame->frame == 0 ? sums.first_start_ns : filling->start_ns;

	frame->calls = sums.calls;
	frame->draws = sums.draws;
	fill_if_absent(&frame->cpu_ns, sums.time_ns[CALL_CLOCK_CPU],
		       was_measured(filling->unmeasured, CALL_CPU));
	fill_if_absent(&frame->gpu_ns, sums.time_ns[CALL_CLOCK_GPU],
		       was_measured(filling->unmeasured, CALL_GPU));
	fill_if_absent(&frame->pixels, sums.pixels, was_measured(filling->unmeasured, CALL_PIXELS));
	fill_if_absent(&frame->start_ns, start_ns, timed);
	if (start_ns != ABSENT && sums.last_end_ns != ABSENT)
		fill_if_absent(&frame->duration_ns, sums.last_end_ns - start_ns, timed);
	filling->start_ns = sums.last_end_ns;
	return true;
}

static bool
fill_frames(CallSummariser *summariser, Capture *capture, GError **error)
{
	FrameFilling filling = { capture->unmeasured, summariser->frames, no_sums(-1), ABSENT };

	if (summariser->frame.frame >= capture->frame_count) {
		Frame tail = frame_blank(capture->frame_count);

		tail.partial = true;
		if (!capture_add_frame(capture, &tail))
			return fail_from(error, ERROR_INPUT, g_steal_pointer(&capture->error));
	}
	spool_write(summariser->frames, &summariser->frame, sizeof(FrameSums));
	return spool_rewind(summariser->frames, error) &&
	       capture_revise_frames(capture, fill_frame, &filling, error);
}

bool
call_summariser_finish(CallSummariser *summariser, const char *const *functions, Capture *capture,
		       GError **error)
{
	if (summariser->too_many_pairs || g_hash_table_size(summariser->pairs) > MAX_PAIRS)
		return fail(error, ERROR_INPUT,
			    "more than %d pairs of function and program, which is the limit",
			    MAX_PAIRS);
	for (size_t i = 0; i < summariser->function_count; i++)
		XXH3_128bits_update(summariser->sequence, functions[i], strlen(functions[i]) + 1);

	XXH128_hash_t sequence = XXH3_128bits_digest(summariser->sequence);

	Hash hash = hash_from_halves(sequence.high64, sequence.low64);

	capture->sequence_hash = texts_keep(&capture->texts, hash.digits);
	record_groups(summariser, functions, capture);
	if (!fill_frames(summariser, capture, error))
		return false;
	capture_diagnose(capture, "impossible_call_time", summariser->impossible,
			 "impossible call times are left out of the summaries; call %" PRId64
			 " took %.6g s",
			 summariser->first_impossible_call_no,
			 (double)summariser->first_impossible_ns / NS_PER_SECOND);
	return true;
}
