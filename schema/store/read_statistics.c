/* Reads a run's compiler statistics back, far faster than the view `shader_stats` gives them. */
#include "framehouse/shader_records.h"
#include "framehouse/shader_set.h"

/* The statements' columns. */
enum {
	CELL_SHADER,
	CELL_STAGE,
	CELL_ORIGIN,
	CELL_PART,
	CELL_FIRST_VALUE,
};

static void
add_row(ShaderSet *set, GHashTable *stages, const Value *row)
{
	CompiledShader read = { row[CELL_SHADER].text, row[CELL_ORIGIN].text,
				g_hash_table_lookup(stages, row[CELL_STAGE].text) };
	size_t first = (size_t)row[CELL_PART].integer * STATISTICS_IN_ROW;

	if (!read.stage) {
		read.stage = intern(row[CELL_STAGE].text);
		g_hash_table_add(stages, (char *)read.stage);
	}
	if (!first || !set->shaders->len ||
	    compare_compiled_shaders(&read, shader_set_at(set, set->shaders->len - 1)) != 0)
		shader_set_add(set, read.shader, read.stage, read.origin);
	/* The last first, so that the set grows once. */
	for (size_t i = STATISTICS_IN_ROW; i--;)
		if (!row[CELL_FIRST_VALUE + i].null && first + i < set->metrics->len)
			shader_set_put(set, first + i, value_real(&row[CELL_FIRST_VALUE + i]));
}

ShaderSet *
store_read_shader_set(Store *store, int64_t run, const char *shader, GError **error)
{
	g_autoptr(Table) names = store_query(store, "schema/store/read_statistics:names",
					     BIND({ "run", integer_value(run) }), error);
	g_autoptr(ShaderSet) set = shader_set_new();
	g_autoptr(GHashTable) stages = g_hash_table_new(g_str_hash, g_str_equal);

	if (!names || !names->rows)
		return names ? g_steal_pointer(&set) : NULL;
	for (size_t row = 0; row < names->rows; row++)
		g_ptr_array_add(set->metrics, (char *)intern(table_text(names, row, "metric")));

	g_autoptr(Cursor) rows =
		store_stream(store,
			     shader ? "schema/store/read_statistics:of_shader"
				    : "schema/store/read_statistics:all",
			     BIND({ "run", integer_value(run) },
				  { "capture", *table_cell(names, 0, "capture_id") },
				  { "shader", text_value(shader) }),
			     error);

	while (rows && cursor_next(rows))
		add_row(set, stages, rows->row);
	return rows && cursor_finish(rows, error) ? g_steal_pointer(&set) : NULL;
}
