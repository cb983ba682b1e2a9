#include "framehouse/vocabulary.h"

GPtrArray *
known_values(Store *store, const char *key)
{
	const char *statement = same_text(key, "function") ? "query/select/vocabulary:function"
				: same_text(key, "metric") ? "query/select/vocabulary:metric"
							   : "query/select/selection:known_values";
	g_autoptr(Table) values =
		store_query(store, statement, BIND({ "key", text_value(key) }), NULL);
	GPtrArray *names = g_ptr_array_new();

	for (size_t row = 0; values && row < values->rows; row++)
		g_ptr_array_add(names, (char *)intern(table_text(values, row, "value")));
	return names;
}

static void
add_created_in(GPtrArray *names, const char *folder)
{
	g_autoptr(GPtrArray) files = embedded_folder(folder);

	for (size_t i = 0; i < files->len; i++) {
		/* The names come between the texts around them. */
		g_auto(GStrv) parts =
			g_regex_split_simple("^CREATE (?:VIEW|(?:VIRTUAL )?TABLE) (\\w+)",
					     embedded_file(files->pdata[i]), G_REGEX_MULTILINE, 0);

		for (char **part = parts; part[0] && part[1]; part += 2)
			g_ptr_array_add(names, (char *)intern(part[1]));
	}
}

/* Both engines have the same, and each has its own way to list them. */
GPtrArray *
relation_names(void)
{
	GPtrArray *names = g_ptr_array_new();

	add_created_in(names, "migrations/sqlite");
	add_created_in(names, "schema/views");
	return names;
}
