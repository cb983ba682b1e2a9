/* The files that a run keeps as they are. */
#include "../questions.h"

#include "framehouse/kernel_query.h"

#include <inttypes.h>

static bool
is_named(const Table *attachments, size_t row, const char *name)
{
	const char *path = table_text(attachments, row, "name");
	g_autofree char *file = g_path_get_basename(path);
	int64_t id;

	return same_text(name, path) || same_text(name, file) ||
	       (parse_integer(name, &id) && id == table_integer(attachments, row, "capture"));
}

Table *
query_attachments(const Selection *selection, const char *name, GError **error)
{
	g_autoptr(Table) result = table_new("run capture name format status size_bytes");
	int64_t run;

	if (!selection_one_run(selection, &run, result, error))
		return NULL;

	g_autoptr(Table) all = store_query(
		selection->store, "query/run/attachments:list",
		BIND({ "run", integer_value(run) }, { "rank", integer_value(RANK_ATTACHMENT) }),
		error);

	if (!all)
		return NULL;
	for (size_t row = 0; row < all->rows; row++)
		if (!name || is_named(all, row, name))
			table_copy_row(result, all, row);
	if (result->rows)
		return g_steal_pointer(&result);
	if (all->rows)
		fail(error, ERROR_USAGE, "run %" PRId64 " has no attachment '%s'", run, name);
	else
		fail(error, ERROR_USAGE, "run %" PRId64 " has no attachments", run);
	return NULL;
}

bool
write_attachment(Store *store, const Table *attachments, size_t row, FILE *out, GError **error)
{
	g_autoptr(Cursor) cursor =
		store_stream(store, "query/run/attachments:content",
			     BIND({ "run", *table_cell(attachments, row, "run") },
				  { "capture", *table_cell(attachments, row, "capture") }),
			     error);

	while (cursor && cursor_next(cursor))
		fwrite(cursor->row[0].bytes.data, 1, cursor->row[0].bytes.size, out);
	return cursor && cursor_finish(cursor, error);
}
