/*
 * Sums a run's calls up again with each shader apart. The calls go through the usual summariser,
 * under a number of their own for each pair of program and shader.
 */
#include "traces.h"

#include "framehouse/shader_records.h"

#include <inttypes.h>

#define RUNS_IN_BATCH 50

static const RecordType *const shader_types[] = { &trace_match_records, &shader_summary_records,
						  &shader_feature_records, NULL };

typedef struct {
	Bindings *bindings;
	GArray *call_numbers; /* of its links and draws, sorted */
	GPtrArray *functions; /* of those; interned */
	bool has_draws;
} KnownTrace;

typedef struct {
	int64_t program;
	const char *shader;
	int64_t number; /* under which its calls are summed up */
	int64_t first_frame, last_frame;
} Use;

typedef struct {
	const KnownTrace *trace;
	CallWriter *writer;
	GHashTable *index; /* the set of uses */
	GPtrArray *uses;   /* by number */
	char *mismatch;
} Splitting;

static void
known_trace_release(KnownTrace *trace)
{
	g_clear_pointer(&trace->bindings, bindings_free);
	g_clear_pointer(&trace->call_numbers, g_array_unref);
	g_clear_pointer(&trace->functions, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KnownTrace, known_trace_release)

static bool
read_known_trace(Store *store, const Table *pending, size_t row, KnownTrace *trace, GError **error)
{
	int64_t id = table_integer(pending, row, "trace_id");

	*trace = (KnownTrace){ store_read_bindings(store, id, error), integers_new(),
			       g_ptr_array_new(), table_integer(pending, row, "draws") > 0 };
	if (!trace->bindings)
		return false;

	g_autoptr(Cursor) calls = store_stream(store, "schema/store/traces:functions",
					       BIND({ "trace", integer_value(id) }), error);

	while (calls && cursor_next(calls)) {
		integers_add(trace->call_numbers, calls->row[0].integer);
		g_ptr_array_add(trace->functions, (char *)intern(calls->row[1].text));
	}
	return calls && cursor_finish(calls, error);
}

/* Why this call cannot be one of the trace's, or NULL. */
static char *
mismatch_of(const KnownTrace *trace, const Call *call, const char *function, const char *shader)
{
	int64_t call_no = call->field[CALL_NO], program = call->field[CALL_PROGRAM];
	size_t place = integers_count_below(trace->call_numbers, call_no);
	bool is_known = place < trace->call_numbers->len &&
			integer_at(trace->call_numbers, place) == call_no;

	if (is_known && !same_text(trace->functions->pdata[place], function))
		return g_strdup_printf("call %" PRId64 " is %s, and in the trace %s", call_no,
				       function, (const char *)trace->functions->pdata[place]);
	if (!is_known && trace->has_draws && is_draw(function))
		return g_strdup_printf("call %" PRId64 " is %s, and in the trace no draw", call_no,
				       function);
	if (program && !shader && is_draw(function))
		return g_strdup_printf("call %" PRId64 " draws with program %" PRId64
				       ", which the trace has not linked",
				       call_no, program);
	return NULL;
}

static guint
hash_use(const void *use)
{
	return g_direct_hash(((const Use *)use)->shader) + (guint)((const Use *)use)->program;
}

static gboolean
same_use(const void *a, const void *b)
{
	const Use *x = a, *y = b;

	return x->program == y->program && x->shader == y->shader;
}

static Use *
use_of(Splitting *splitting, const Call *call)
{
	int64_t program = call->field[CALL_PROGRAM], frame = call->field[CALL_FRAME];
	Use key = { program,
		    bindings_shader(splitting->trace->bindings, program, call->field[CALL_NO]),
		    splitting->uses->len, frame };
	Use *use = g_hash_table_lookup(splitting->index, &key);

	if (!use) {
		use = g_memdup2(&key, sizeof(key));
		g_hash_table_add(splitting->index, use);
		g_ptr_array_add(splitting->uses, use);
	}
	use->last_frame = frame;
	return use;
}

static bool
split_call(const Call *call, const char *function, void *data, GError **error)
{
	Splitting *splitting = data;

	if (splitting->mismatch)
		return true;

	const Use *use = use_of(splitting, call);
	Call renumbered = *call;

	splitting->mismatch = mismatch_of(splitting->trace, call, function, use->shader);
	renumbered.field[CALL_PROGRAM] = use->number;
	return add_stored_call(&renumbered, function, splitting->writer, error);
}

static bool
take_summaries(const Splitting *splitting, const Capture *summed, Capture *capture, GError **error)
{
	Spool *spool = capture_records(summed, &call_summary_records);
	CallSummary calls;

	if (spool && !spool_rewind(spool, error))
		return false;
	while (spool && !spool_at_end(spool)) {
		if (!spool_read(spool, &calls, sizeof(calls), error))
			return false;
		if (calls.program == ALL_PROGRAMS)
			continue;

		const Use *use = splitting->uses->pdata[calls.program];

		calls.program = use->program;
		capture_add(capture, &shader_summary_records,
			    &(ShaderSummary){ calls, use->shader ? use->shader : NO_SHADER,
					      use->first_frame, use->last_frame });
	}
	return true;
}

static bool
take_features(const Splitting *splitting, const Capture *summed, Capture *capture, GError **error)
{
	Spool *spool = capture_records(summed, &call_feature_records);

	if (spool && !spool_rewind(spool, error))
		return false;
	while (spool && !spool_at_end(spool)) {
		ShaderFeature feature = { .shader = NO_SHADER };

		if (!spool_read(spool, &feature.calls, sizeof(feature.calls), error))
			return false;
		if (feature.calls.program != ALL_PROGRAMS) {
			const Use *use = splitting->uses->pdata[feature.calls.program];

			feature.calls.program = use->program;
			feature.shader = use->shader ? use->shader : NO_SHADER;
			feature.shares_number =
				use->shader &&
				bindings_reuse(splitting->trace->bindings, use->program);
		}
		capture_add(capture, &shader_feature_records, &feature);
	}
	return true;
}

/* Gives @capture the records of a run's shaders, and sets @mismatch if there are none to give. */
static bool
split_calls(Store *store, const KnownTrace *trace, int64_t run, Capture *capture, char **mismatch,
	    GError **error)
{
	g_autoptr(Capture) summed = capture_new(NULL, RANK_PROFILE, NULL);
	g_autoptr(GHashTable) index = g_hash_table_new(hash_use, same_use);
	g_autoptr(GPtrArray) uses = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GError) excess = NULL;
	Splitting splitting = { trace, capture_call_writer(summed), index, uses };
	bool was_read = store_each_call(store, run, 0, INT64_MAX, split_call, &splitting, error);

	*mismatch = splitting.mismatch;
	summed->span_ns = capture->span_ns;
	if (!was_read || *mismatch)
		return was_read;
	if (!capture_finish(summed, &excess)) {
		/* A full disk says nothing of the trace, so the run is tried again. */
		if (!error_is(excess, ERROR_INPUT))
			return fail_from(error, ERROR_STORE, g_steal_pointer(&excess));
		*mismatch = g_strdup(excess->message);
		return true;
	}
	return take_summaries(&splitting, summed, capture, error) &&
	       take_features(&splitting, summed, capture, error);
}

/* A run with one capture, which has the stored one's id and only the records of its shaders. */
static Run *
split_run(Store *store, const KnownTrace *trace, const Table *pending, size_t row, GError **error)
{
	Capture *capture = capture_new(NULL, RANK_PROFILE, NULL);
	g_autoptr(Run) run = run_standing_in(capture, pending, row);
	g_autofree char *mismatch = NULL;

	capture->span_ns = table_integer(pending, row, "span_ns");
	if (!split_calls(store, trace, run->id, capture, &mismatch, error))
		return NULL;
	capture->problem = texts_keep(&capture->texts, mismatch);
	capture_add(capture, &trace_match_records,
		    &(TraceMatch){ texts_keep(&capture->texts, table_text(pending, row, "digest")),
				   capture->problem });
	return g_steal_pointer(&run);
}

static Table *
read_pending(Store *store, int64_t first_run, int64_t last_run, GError **error)
{
	return store_query(
		store, "schema/store/traces:pending",
		BIND({ "first", integer_value(first_run) }, { "last", integer_value(last_run) }),
		error);
}

/* Another process may have done some of them, or changed their trace, while the lock was not held.
 */
static bool
write_runs(Store *store, GPtrArray *runs, const char *digest, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);
	g_autoptr(Table) pending =
		transaction ? read_pending(store, ((const Run *)runs->pdata[0])->id,
					   ((const Run *)runs->pdata[runs->len - 1])->id, error)
			    : NULL;
	g_autoptr(GArray) due = integers_new(), ids = integers_new();
	g_autoptr(GArray) checksums = g_array_new(FALSE, FALSE, sizeof(Checksum));
	Writing writing = { store, .checksums = checksums };

	if (!pending)
		return false;
	for (size_t row = 0; row < pending->rows; row++)
		if (same_text(table_text(pending, row, "digest"), digest))
			integers_add(due, table_integer(pending, row, "run_id"));
	integers_make_set(due);
	for (guint i = runs->len; i-- > 0;) {
		int64_t id = ((const Run *)runs->pdata[i])->id;

		if (integers_contain(due, id))
			integers_add(ids, id);
		else
			g_ptr_array_remove_index(runs, i);
	}
	return store_forget_shaders_of_runs(store, ids, error) &&
	       store_write_summaries(&writing, runs, shader_types, error) &&
	       transaction_commit(transaction, error);
}

/* On PostgreSQL, reading from a shard that is down would end the transaction around it. */
static bool
reach_calls(Store *store, int64_t run, GError **error)
{
	g_autoptr(Transaction) snapshot = store_begin_read(store, error);
	const char *obstacle;

	return snapshot && store_reach_detail(store, run, &obstacle, error) &&
	       (!obstacle || fail(error, ERROR_SHARD_DOWN, "%s", obstacle));
}

/* Calls that cannot be read must not stop every writer. The setup's next fit tries again. */
static GPtrArray *
split_runs(Store *store, const KnownTrace *trace, const Table *pending, size_t first, size_t end)
{
	GPtrArray *runs = runs_new();

	for (size_t row = first; row < end; row++) {
		g_autoptr(GError) problem = NULL;
		Run *run = reach_calls(store, table_integer(pending, row, "run_id"), &problem)
				   ? split_run(store, trace, pending, row, &problem)
				   : NULL;

		if (run)
			g_ptr_array_add(runs, run);
		else
			announce("warning: run %" PRId64 " gets no shaders for now: %s",
				 table_integer(pending, row, "run_id"), problem->message);
	}
	return runs;
}

static bool
apply_trace(Store *store, const Table *pending, size_t first, size_t end, GError **error)
{
	g_auto(KnownTrace) trace = { 0 };
	g_autofree char *example = NULL;
	int64_t mismatches = 0;

	if (!read_known_trace(store, pending, first, &trace, error))
		return false;
	for (size_t row = first; row < end; row += RUNS_IN_BATCH) {
		g_autoptr(GPtrArray) runs =
			split_runs(store, &trace, pending, row, MIN(row + RUNS_IN_BATCH, end));

		if (runs->len &&
		    !write_runs(store, runs, table_text(pending, first, "digest"), error))
			return false;
		for (size_t i = 0; i < runs->len; i++) {
			const Run *run = runs->pdata[i];

			if (run_primary(run)->problem && !mismatches++)
				example = g_strdup_printf("in run %" PRId64 ", %s", run->id,
							  run_primary(run)->problem);
		}
	}
	if (mismatches)
		announce("warning: %s does not match %" PRId64
			 " run%s, and is not applied there: %s",
			 table_text(pending, first, "name"), mismatches, plural(mismatches),
			 example);
	return true;
}

bool
store_apply_traces(Store *store, GError **error)
{
	g_autoptr(Table) pending = read_pending(store, 0, INT64_MAX, error);

	for (size_t first = 0, end; pending && first < pending->rows; first = end) {
		end = table_end_of_group(pending, first, "trace_id");
		if (!apply_trace(store, pending, first, end, error))
			return false;
	}
	return pending != NULL;
}
