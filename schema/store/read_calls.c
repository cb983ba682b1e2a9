/* Reading calls from the form in which an engine keeps them, which is faster than through SQL. */
#include "engine.h"

#include <inttypes.h>

/* The summaries keep a program in the upper 48 bits of a key. */
#define PROGRAM_LIMIT (INT64_C(1) << 47)

bool
is_plausible_call(int64_t frame, int64_t program)
{
	return frame >= 0 && frame <= MAX_FRAMES && program >= 0 && program < PROGRAM_LIMIT;
}

bool
fail_damaged_calls(const CallReading *reading, GError **error)
{
	return fail(error, ERROR_STORE, "the packed calls of run %" PRId64 " are damaged",
		    reading->found.run);
}

bool
store_read_calls(Store *store, const Checksum *written, CallReading *reading, GError **error)
{
	bool whole = reading->first_frame <= 0 && reading->last_frame >= MAX_FRAMES;

	reading->found = (Checksum){ written->run, written->capture, CALLS_RELATION };
	return store->engine->read_calls(store, reading, error) &&
	       (!whole || checksum_check(written, &reading->found, error));
}

typedef struct {
	CallReading reading;
	CallVisitor visit;
	void *data;
} CallByCall;

static bool
visit_calls(const CallBlock *block, void *data, GError **error)
{
	const CallByCall *each = data;

	for (size_t row = 0; row < block->rows; row++) {
		int64_t frame = block->column[CALL_FRAME][row];

		if (frame < each->reading.first_frame || frame > each->reading.last_frame)
			continue;

		Call call = call_in_row(block, row);

		call.field[CALL_FUNCTION] = ABSENT;
		if (!each->visit(&call, block->functions[block->column[CALL_FUNCTION][row]],
				 each->data, error))
			return false;
	}
	return true;
}

bool
store_each_call(Store *store, int64_t run, int64_t first_frame, int64_t last_frame,
		CallVisitor visit, void *data, GError **error)
{
	g_autoptr(Table) stored = store_query(store, "schema/store/read_calls",
					      BIND({ "run", integer_value(run) }), error);

	if (!stored || !stored->rows)
		return stored != NULL;

	Checksum written = { run, table_integer(stored, 0, "capture_id"),
			     .rows = table_integer(stored, 0, "row_count"),
			     .sum = table_integer(stored, 0, "checksum") };
	CallByCall each = {
		{ first_frame, last_frame, (CallFields)table_integer(stored, 0, "unmeasured"),
		  .visit = visit_calls, .data = &each },
		visit,
		data,
	};

	return store_read_calls(store, &written, &each.reading, error);
}

bool
add_stored_call(const Call *call, const char *function, void *writer, GError **error)
{
	Call named = *call;

	named.field[CALL_FUNCTION] = call_writer_function(writer, function, strlen(function));
	if (named.field[CALL_FUNCTION] < 0 ||
	    !is_plausible_call(call->field[CALL_FRAME], call->field[CALL_PROGRAM]))
		return fail(error, ERROR_STORE, "its calls are damaged");
	call_writer_add(writer, &named);
	return true;
}
