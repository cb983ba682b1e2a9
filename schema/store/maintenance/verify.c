/* Reading a run checks its checksums. This also sums its calls up again, as ingest did. */
#include "../../record/summary.h"
#include "../traces.h"
#include "read_runs.h"

#include <inttypes.h>

typedef struct {
	Table *problems;
	int64_t whole;
} Verifying;

/* The figures of a record that are exact, whatever the order in which calls are summed up. */
typedef void (*AddFigures)(Checksum *figures, const void *record);

static void
add_summary_figures(Checksum *figures, const void *record)
{
	const CallSummary *s = record;
	const Value row[] = {
		[2] = text_value(s->function),	  integer_value(s->program),
		integer_value(s->calls),	  integer_value(s->pixels),
		integer_value(s->cpu.calls),	  integer_value(s->gpu.calls),
		integer_value(s->cpu.total_ns),	  integer_value(s->gpu.total_ns),
		integer_value(s->cpu.min_ns),	  integer_value(s->gpu.min_ns),
		integer_value(s->cpu.max_ns),	  integer_value(s->gpu.max_ns),
		integer_value(s->cpu.startup_ns), integer_value(s->gpu.startup_ns),
	};

	checksum_add(figures, row, G_N_ELEMENTS(row));
}

static void
add_frame_figures(Checksum *figures, const void *record)
{
	const Frame *frame = record;
	const Value row[] = { [2] = integer_value(frame->frame),
			      integer_value(frame->calls),
			      integer_value(frame->draws) };

	checksum_add(figures, row, G_N_ELEMENTS(row));
}

static bool
sum_figures(const Capture *capture, const RecordType *type, AddFigures add, Checksum *figures,
	    GError **error)
{
	Spool *spool = capture_records(capture, type);
	g_autofree void *record = g_malloc(type->size);

	if (spool && !spool_rewind(spool, error))
		return false;
	while (spool && !spool_at_end(spool)) {
		if (!spool_read(spool, record, type->size, error))
			return false;
		add(figures, record);
	}
	return true;
}

static bool
check_agreement(const Capture *stored, const Capture *fresh, const RecordType *type, AddFigures add,
		GError **error)
{
	Checksum ours = { 0 }, theirs = { 0 };

	return sum_figures(stored, type, add, &ours, error) &&
	       sum_figures(fresh, type, add, &theirs, error) &&
	       (ours.sum == theirs.sum ||
		fail(error, ERROR_STORE, "its %s do not agree with its calls", type->table));
}

static bool
replay_block(const CallBlock *block, void *writer, G_GNUC_UNUSED GError **error)
{
	/* A block lists the functions of the blocks before it too, so their numbers are kept. */
	for (size_t i = 0; i < block->function_count; i++)
		call_writer_function(writer, block->functions[i], strlen(block->functions[i]));
	for (size_t row = 0; row < block->rows; row++) {
		Call call = call_in_row(block, row);

		call_writer_add(writer, &call);
	}
	return true;
}

static bool
check_calls(const Capture *stored, GError **error)
{
	g_autoptr(Capture) fresh = capture_new(stored->format, stored->rank, stored->mode);
	CallWriter *writer = capture_call_writer(fresh);

	fresh->span_ns = stored->span_ns;
	for (int64_t number = 0; number < MIN(stored->frame_count, MAX_FRAMES); number++) {
		Frame frame = frame_blank(number);

		capture_add_frame(fresh, &frame);
	}
	for (CallField field = CALL_FIRST_MEASURED; field < CALL_FIELDS; field++)
		if (!(stored->unmeasured & CALL_BIT(field)))
			call_writer_vouch(writer, field);
	if (!capture_each_block(stored, replay_block, writer, error) ||
	    !capture_finish(fresh, error))
		return false;
	if (fresh->call_count != stored->call_count)
		return fail(error, ERROR_STORE,
			    "it has %" PRId64 " calls, and should have %" PRId64, fresh->call_count,
			    stored->call_count);
	return check_agreement(stored, fresh, &call_summary_records, add_summary_figures, error) &&
	       check_agreement(stored, fresh, &frame_records, add_frame_figures, error);
}

static void
add_problem(Table *problems, int64_t run, const char *problem)
{
	table_add_row(problems, ROW(integer_value(run), text_value(problem)));
}

static bool
check_runs(GPtrArray *runs, void *data, G_GNUC_UNUSED GError **error)
{
	Verifying *verifying = data;

	for (size_t i = 0; i < runs->len; i++) {
		const Run *run = runs->pdata[i];
		g_autoptr(GError) problem = NULL;

		for (size_t j = 0; j < run->captures->len && !problem; j++)
			if (((const Capture *)run->captures->pdata[j])->calls)
				check_calls(run->captures->pdata[j], &problem);
		if (problem)
			add_problem(verifying->problems, run->id, problem->message);
		verifying->whole += !problem;
	}
	return true;
}

/* Damage can make these checks fail to run at all, which is then the finding. */
static void
check_warehouse(Store *store, Table *problems)
{
	g_autoptr(GError) problem = NULL;
	g_autoptr(Table) lost = NULL;

	if (!store->engine->check_storage || store->engine->check_storage(store, &problem))
		lost = store_query(store, "schema/store/maintenance/read_runs:lost_runs", NULL,
				   &problem);
	if (problem)
		add_problem(problems, ABSENT, problem->message);
	for (size_t row = 0; lost && row < lost->rows; row++)
		add_problem(problems, table_integer(lost, row, "run_id"),
			    "it has captures, but no row in the catalogue");
}

static bool
check_traces(Store *store, const GArray *runs, Table *problems, GError **error)
{
	g_autoptr(Table) traces = store_traces_of_runs(store, runs, error);

	for (size_t row = 0; traces && row < traces->rows; row++) {
		g_autoptr(GError) problem = NULL;

		api_trace_free(store_read_trace(store, traces, row, &problem));
		if (problem)
			add_problem(problems, ABSENT, problem->message);
	}
	return traces != NULL;
}

Table *
store_verify(Store *store, const RunChoice *choice, int64_t *whole, GError **error)
{
	g_autoptr(Table) problems = table_new("run problem");
	Verifying verifying = { problems };
	const RunVisitor visitor = { .use = check_runs, .data = &verifying, .problems = problems };

	if (!choice->runs)
		check_warehouse(store, problems);
	if (!store_visit_runs(store, choice, &visitor, error) ||
	    !check_traces(store, choice->runs, problems, error))
		return NULL;
	*whole = verifying.whole;
	return g_steal_pointer(&problems);
}
