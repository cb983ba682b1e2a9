/*
 * Sums GPU work up as calls are. An item goes through the summariser as a call whose function is
 * its kind, whose GPU time is its self time, and whose program is a number for its shader.
 */
#include "work.h"

#include "framehouse/shader_records.h"

/* The GPU's own clock is steady, and a capture of one frame has each draw only once. */
#define LEAST_STEADY_ITEMS 1

typedef struct {
	const char *shader;
	int64_t first_frame, last_frame;
} ShaderUse;

typedef struct {
	int64_t function, program;
} CallNumbers;

typedef struct {
	Capture *capture;
	GPtrArray *kinds;      /* by function; interned */
	GArray *uses;	       /* ShaderUse, by program */
	CallNumbers *of_sites; /* for each */
	int64_t first_frame, last_frame;
} Summing;

static ShaderUse *
use_at(const Summing *summing, int64_t program)
{
	return &g_array_index(summing->uses, ShaderUse, program);
}

/* Numbers texts in the order in which they are met. */
static guint
number_of(GHashTable *numbers, const char *text)
{
	if (!g_hash_table_contains(numbers, text))
		g_hash_table_insert(numbers, (char *)text,
				    GUINT_TO_POINTER(g_hash_table_size(numbers)));
	return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, text));
}

static void
number_sites(Summing *summing)
{
	const WorkWriter *writer = summing->capture->work;
	g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) programs = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < writer->sites->len; i++) {
		const WorkSite *site = site_at(writer, i);
		CallNumbers numbers = { number_of(functions, site->kind),
					number_of(programs, site->shader) };
		ShaderUse use = { site->shader ? site->shader : NO_SHADER, NO_FRAME, NO_FRAME };

		if (numbers.function == summing->kinds->len)
			g_ptr_array_add(summing->kinds, (char *)intern(site->kind));
		if (numbers.program == summing->uses->len)
			g_array_append_val(summing->uses, use);
		summing->of_sites[i] = numbers;
	}
}

static void
note_frame(int64_t frame, int64_t *first, int64_t *last)
{
	if (frame != NO_FRAME && (*first == NO_FRAME || frame < *first))
		*first = frame;
	*last = MAX(*last, frame);
}

/* Only in a capture that starts with its application does a frame's number say what it shows. */
static bool
counts_from_startup(const Capture *capture)
{
	return capture->has_startup && capture->frame_count > 0;
}

static Call
call_of(Summing *summing, size_t position)
{
	const Work *work = work_at(summing->capture->work, position);
	CallNumbers numbers = summing->of_sites[work->site];
	ShaderUse *use = use_at(summing, numbers.program);
	Call call = call_blank();

	note_frame(work->frame, &use->first_frame, &use->last_frame);
	note_frame(work->frame, &summing->first_frame, &summing->last_frame);
	call.field[CALL_FRAME] = 1;
	if (counts_from_startup(summing->capture))
		call.field[CALL_FRAME] =
			work->frame == NO_FRAME ? MAX(summing->last_frame, 0) : work->frame;
	call.field[CALL_NO] = (int64_t)position;
	call.field[CALL_FUNCTION] = numbers.function;
	call.field[CALL_PROGRAM] = numbers.program;
	call.field[CALL_GPU] = work->self_ns;
	return call;
}

static void
feed(Summing *summing, CallSummariser *summariser)
{
	g_autofree CallBlock *block = g_new(CallBlock, 1);
	const size_t count = summing->capture->work->items->len;

	for (size_t position = 0; position < count;) {
		call_block_start(block);
		block->functions = (const char *const *)summing->kinds->pdata;
		block->function_count = summing->kinds->len;
		while (position < count && block->rows < CALL_BLOCK_ROWS) {
			Call call = call_of(summing, position++);

			call_block_add(block, &call);
		}
		call_summariser_add(summariser, block);
	}
}

/* Work has no programs, so a whole kind is also its only pair of function and program. */
static void
take_summary(const CallSummary *summed, void *data)
{
	const Summing *summing = data;
	CallSummary summary = *summed;
	int32_t worst_frame =
		work_at(summing->capture->work, (size_t)summed->gpu.worst_call_no)->frame;

	summary.gpu.worst_frame = worst_frame == NO_FRAME ? ABSENT : worst_frame;
	if (summed->program == ALL_PROGRAMS) {
		capture_add(summing->capture, &call_summary_records, &summary);
		summary.program = 0;
		capture_add(summing->capture, &call_summary_records, &summary);
		return;
	}

	const ShaderUse *use = use_at(summing, summed->program);

	summary.program = 0;
	capture_add(summing->capture, &shader_summary_records,
		    &(ShaderSummary){ summary, use->shader, use->first_frame, use->last_frame });
}

static void
take_feature(const CallFeature *summed, void *data)
{
	const Summing *summing = data;
	ShaderFeature feature = { *summed, NO_SHADER };

	if (summed->program != ALL_PROGRAMS) {
		feature.calls.program = 0;
		feature.shader = use_at(summing, summed->program)->shader;
		feature.shares_number = !same_text(feature.shader, NO_SHADER);
	}
	if (!counts_from_startup(summing->capture)) {
		feature.calls.stretch_frames = ABSENT;
		for (size_t i = 0; i < STRETCHES; i++)
			feature.calls.stretch_ns[i] = NAN;
	}
	capture_add(summing->capture, &shader_feature_records, &feature);
}

/* The totals of a window on a running application would depend on how many frames it caught. */
static void
measure_cost(const Summing *summing, double cost_ns)
{
	Capture *capture = summing->capture;
	int64_t frames = summing->last_frame - summing->first_frame + 1;
	double total_ns = 0;

	if (frames > 1 && !capture->has_startup) {
		capture_measure(capture, "frame_gpu_cost_ns", cost_ns / (double)frames);
		return;
	}
	for (size_t i = 0; i < capture->work->items->len; i++)
		total_ns += (double)work_at(capture->work, i)->self_ns;
	capture_measure(capture, "gpu_cost_ns", cost_ns);
	capture_measure(capture, "gpu_total_ns", total_ns);
}

void
summarise_work(Capture *capture)
{
	g_autoptr(GPtrArray) kinds = g_ptr_array_new();
	g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(ShaderUse));
	g_autofree CallNumbers *of_sites = g_new0(CallNumbers, capture->work->sites->len);
	Summing summing = { capture, kinds, uses, of_sites, NO_FRAME, NO_FRAME };
	const SummaryTaker taker = { .summary = take_summary,
				     .feature = take_feature,
				     .least_steady_calls = LEAST_STEADY_ITEMS,
				     .data = &summing };
	CallSummariser *summariser = call_summariser_new(LONGEST_CALL_NS);

	number_sites(&summing);
	feed(&summing, summariser);

	CallTotals totals =
		call_summariser_hand_over(summariser, (const char *const *)kinds->pdata, &taker);

	measure_cost(&summing, totals.cost_ns[CALL_CLOCK_GPU]);
	call_summariser_free(summariser);
}
