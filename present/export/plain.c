#include "framehouse/export.h"
#include "framehouse/plain_file.h"

/* Each is a table of the export, and the statement in plain.sql that fills it. */
static const char *const shared_tables[] = {
	"builds",  "metrics", "program_bindings", "call_arguments", "program_shaders",
	"shaders", NULL
};
static const char *const tables_of_a_run[] = {
	"runs",		"tags",
	"captures",	"diagnostics",
	"measurements", "frames",
	"calls",	"counters",
	"samples",	"requests",
	"engine_stats", "grouped_call_stats",
	"pictures",	"shader_call_stats",
	"shader_stats", "work_items",
	"work_stats",	NULL,
};

static bool
copy_tables(Store *store, const char *const *tables, const Parameter *which, PlainFile *file,
	    GError **error)
{
	for (; *tables; tables++) {
		g_autofree char *statement = g_strconcat("present/export/plain:", *tables, NULL);
		g_autoptr(Cursor) rows = store_stream(store, statement, which, error);

		if (!rows || !plain_file_append(file, *tables, rows, error))
			return false;
	}
	return true;
}

bool
export_plain_sqlite(Store *store, const GArray *runs, const char *path, GError **error)
{
	g_autoptr(PlainFile) file = plain_file_open(path, "present/export/plain:tables", error);

	if (!file || !copy_tables(store, shared_tables, BIND({ "runs", integer_list_value(runs) }),
				  file, error))
		return false;
	for (size_t i = 0; i < runs->len; i++)
		if (!copy_tables(store, tables_of_a_run,
				 BIND({ "run", integer_value(integer_at(runs, i)) }), file, error))
			return false;
	return plain_file_finish(file, "present/export/plain:indexes", error);
}
