#include "results.h"

#include <inttypes.h>

#define MOST_IDS_SHOWN 20

bool
print_limited(Invocation *call, Table *result, int64_t usual_limit, GError **error)
{
	g_autoptr(Table) owned = result;
	int64_t limit = call->format == RENDER_ALIGNED ? usual_limit : 0;

	if (!result || !option_count(call, "limit", &limit, error))
		return false;
	table_limit(result, limit);
	return print_result(call, g_steal_pointer(&owned));
}

bool
print_changed_runs(Invocation *call, const GArray *runs, const char *changed)
{
	g_autoptr(GString) some = g_string_new(NULL);
	Table *ids = table_new("id");

	for (size_t i = 0; i < runs->len; i++) {
		if (call->format != RENDER_ALIGNED)
			table_add_row(ids, ROW(integer_value(integer_at(runs, i))));
		if (i < MOST_IDS_SHOWN)
			g_string_append_printf(some, "%s%" PRId64, i ? " " : ": ",
					       integer_at(runs, i));
	}
	table_note(ids, "%s %u run%s%s%s", changed, runs->len, plural(runs->len), some->str,
		   runs->len > MOST_IDS_SHOWN ? " ..." : "");
	return print_result(call, ids);
}
