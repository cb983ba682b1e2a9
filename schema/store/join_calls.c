#include "framehouse/merge.h"

#include <inttypes.h>

/* About so many calls of each run are held at a time. */
#define WINDOW_CALLS 100000

char *
describe_mismatch(const NamedCall *a, const NamedCall *b, bool a_lists_all, bool b_lists_all)
{
	const NamedCall *listed = a ? a : b;
	int64_t number = listed->call.field[CALL_NO];

	if (a && b && a->function != b->function)
		return g_strdup_printf("call %" PRId64 " is %s in one and %s in the other", number,
				       a->function, b->function);
	if (a && b && a->call.field[CALL_PROGRAM] != b->call.field[CALL_PROGRAM])
		return g_strdup_printf("call %" PRId64 " has another program in each", number);
	if ((!a && a_lists_all) || (!b && b_lists_all))
		return g_strdup_printf("only one has call %" PRId64 " (%s) in frame %" PRId64,
				       number, listed->function, listed->call.field[CALL_FRAME]);
	return NULL;
}

static bool
keep_call(const Call *call, const char *function, void *data, G_GNUC_UNUSED GError **error)
{
	GArray *calls = data;
	const NamedCall *previous =
		calls->len ? &g_array_index(calls, NamedCall, calls->len - 1) : NULL;
	NamedCall named = { *call, intern(function), 0 };

	if (previous && previous->call.field[CALL_FRAME] == call->field[CALL_FRAME])
		named.lap = previous->lap + (call->field[CALL_NO] <= previous->call.field[CALL_NO]);
	g_array_append_val(calls, named);
	return true;
}

static int
compare_places(const NamedCall *a, const NamedCall *b)
{
	if (!a || !b)
		return a ? -1 : 1;

	const int64_t x[] = { a->call.field[CALL_FRAME], a->lap, a->call.field[CALL_NO] };
	const int64_t y[] = { b->call.field[CALL_FRAME], b->lap, b->call.field[CALL_NO] };

	for (size_t i = 0; i < G_N_ELEMENTS(x); i++)
		if (x[i] != y[i])
			return x[i] < y[i] ? -1 : 1;
	return 0;
}

static bool
join_window(StoredRun a, StoredRun b, int64_t first, int64_t last, JoinedCallVisitor visit,
	    void *data, GError **error)
{
	g_autoptr(GArray) of_a = g_array_new(FALSE, FALSE, sizeof(NamedCall));
	g_autoptr(GArray) of_b = g_array_new(FALSE, FALSE, sizeof(NamedCall));

	if (!store_each_call(a.store, a.id, first, last, keep_call, of_a, error) ||
	    !store_each_call(b.store, b.id, first, last, keep_call, of_b, error))
		return false;
	for (size_t i = 0, j = 0; i < of_a->len || j < of_b->len;) {
		const NamedCall *x = i < of_a->len ? &g_array_index(of_a, NamedCall, i) : NULL;
		const NamedCall *y = j < of_b->len ? &g_array_index(of_b, NamedCall, j) : NULL;
		int order = compare_places(x, y);

		if (!visit(order <= 0 ? x : NULL, order >= 0 ? y : NULL, data, error))
			return false;
		i += order <= 0;
		j += order >= 0;
	}
	return true;
}

/* Raises each of the @counts, which start at frame @first, to that frame's calls in @run. */
static bool
count_calls(StoredRun run, int64_t first, int64_t last, GArray *counts, GError **error)
{
	g_autoptr(Cursor) cursor = store_stream(run.store, "schema/store/merge:frames",
						BIND({ "run", integer_value(run.id) },
						     { "first", integer_value(first) },
						     { "last", integer_value(last) }),
						error);

	for (size_t place = 0; cursor && cursor_next(cursor); place++) {
		if (place == counts->len)
			integers_add(counts, 0);
		g_array_index(counts, int64_t, place) =
			MAX(integer_at(counts, place), value_integer(&cursor->row[2]));
	}
	return cursor && cursor_finish(cursor, error);
}

bool
join_calls(StoredRun a, StoredRun b, int64_t first_frame, int64_t last_frame,
	   JoinedCallVisitor visit, void *data, GError **error)
{
	g_autoptr(GArray) counts = integers_new();

	if (!count_calls(a, first_frame, last_frame, counts, error) ||
	    !count_calls(b, first_frame, last_frame, counts, error))
		return false;

	g_autoptr(GError) failure = NULL;

	for (size_t first = 0, end = 0; first < counts->len; first = end) {
		for (int64_t calls = 0; end < counts->len && calls < WINDOW_CALLS; end++)
			calls += integer_at(counts, end);
		if (!join_window(a, b, first_frame + (int64_t)first, first_frame + (int64_t)end - 1,
				 visit, data, &failure))
			break;
	}
	if (!failure)
		return true;
	g_propagate_error(error, g_steal_pointer(&failure));
	return false;
}
