#include "framehouse/store.h"

bool
store_each_call(Store *store, int64_t run, int64_t first_frame, int64_t last_frame,
		CallVisitor visit, void *data, GError **error)
{
	g_autoptr(Cursor) cursor = store_stream(store, "schema/read_calls",
						BIND({ "run", integer_value(run) },
						     { "first_frame", integer_value(first_frame) },
						     { "last_frame", integer_value(last_frame) }),
						error);

	while (cursor && cursor_next(cursor)) {
		Call call;

		for (CallField field = 0; field < CALL_FIELDS; field++)
			call.field[field] = value_integer(&cursor->row[field]);
		if (!visit(&call, value_text(&cursor->row[CALL_FUNCTION]), data, error))
			return false;
	}
	return cursor && cursor_finish(cursor, error);
}
