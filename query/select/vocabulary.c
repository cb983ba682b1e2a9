#include "framehouse/vocabulary.h"

static const char *
statement_for(const char *key)
{
	if (same_text(key, "function"))
		return "query/select/vocabulary:function";
	if (same_text(key, "metric"))
		return "query/select/vocabulary:metric";
	return "query/select/selection:known_values";
}

GPtrArray *
known_values(Store *store, const char *key)
{
	g_autoptr(Table) values =
		store_query(store, statement_for(key), BIND({ "key", text_value(key) }), NULL);
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	if (!values)
		return names;
	for (size_t row = 0; row < values->rows; row++)
		g_ptr_array_add(names, g_strdup(table_text(values, row, "value")));
	return names;
}

static void
add_created_in(GPtrArray *names, const char *folder)
{
	g_autoptr(GPtrArray) files = embedded_folder(folder);

	for (size_t i = 0; i < files->len; i++) {
		/* Splitting keeps what the group matched, so every second part is a name. */
		g_auto(GStrv) parts =
			g_regex_split_simple("^CREATE (?:VIEW|(?:VIRTUAL )?TABLE) (\\w+)",
					     embedded_file(files->pdata[i]), G_REGEX_MULTILINE, 0);

		for (char **part = parts; part[0] && part[1]; part += 2)
			g_ptr_array_add(names, g_strdup(part[1]));
	}
}

/* Read from the embedded SQL, which saves asking each engine in its own way. */
GPtrArray *
relation_names(void)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	add_created_in(names, "migrations/sqlite");
	add_created_in(names, "schema/views");
	return names;
}
