#include "side_by_side.h"

#include "framehouse/render.h"
#include "framehouse/stats.h"

static void
match_free(void *data)
{
	g_array_unref(((Match *)data)->rows[0]);
	g_array_unref(((Match *)data)->rows[1]);
	g_free(data);
}

static void
match_rows(SideBySide *sides, int side, char **keys, GHashTable *index)
{
	g_autoptr(GString) key = g_string_new(NULL);

	for (size_t row = 0; row < sides->rows[side]->rows; row++) {
		g_string_truncate(key, 0);
		for (char **column = keys; *column; column++)
			append_json(g_string_append_c(key, ','),
				    table_cell(sides->rows[side], row, *column));

		Match *match = g_hash_table_lookup(index, key->str);

		if (!match) {
			match = g_memdup2(&(Match){ { integers_new(), integers_new() } },
					  sizeof(Match));
			g_ptr_array_add(sides->matches, match);
			g_hash_table_insert(index, g_strdup(key->str), match);
		}
		integers_add(match->rows[side], (int64_t)row);
	}
}

SideBySide *
side_by_side_read(const Pair *pair, const char *statement, const char *keys, GError **error)
{
	g_autoptr(SideBySide) sides = g_new0(SideBySide, 1);
	g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_auto(GStrv) key_columns = g_strsplit(keys, " ", -1);

	sides->pair = pair;
	sides->matches = g_ptr_array_new_with_free_func(match_free);
	for (int side = 0; side < 2; side++) {
		const RunGroup *group = side ? pair->other : pair->base;

		sides->rows[side] =
			store_query(group->store, statement,
				    BIND({ "runs", integer_list_value(group->runs) }), error);
		if (!sides->rows[side])
			return NULL;
	}
	/* With nothing on one side, nothing was measured there; it is not that everything is new.
	 */
	for (int side = 0; side < 2 && sides->rows[0]->rows && sides->rows[1]->rows; side++)
		match_rows(sides, side, key_columns, index);
	return g_steal_pointer(&sides);
}

void
side_by_side_free(SideBySide *sides)
{
	if (!sides)
		return;
	table_free(sides->rows[0]);
	table_free(sides->rows[1]);
	g_ptr_array_unref(sides->matches);
	g_free(sides);
}

const Value *
match_key(const SideBySide *sides, const Match *match, const char *column)
{
	int side = match->rows[1]->len > 0;

	return table_cell(sides->rows[side], (size_t)integer_at(match->rows[side], 0), column);
}

double
match_median(const SideBySide *sides, const Match *match, int side, const char *column,
	     double otherwise)
{
	const RunGroup *group = side ? sides->pair->other : sides->pair->base;
	g_autoptr(GArray) values = reals_new();

	for (size_t i = 0; i < MAX(group->runs->len, match->rows[side]->len); i++) {
		double value =
			i < match->rows[side]->len
				? table_real(sides->rows[side],
					     (size_t)integer_at(match->rows[side], i), column)
				: otherwise;

		if (!isnan(value))
			reals_add(values, value);
	}
	return median_of(values);
}
