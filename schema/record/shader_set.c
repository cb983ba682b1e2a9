#include "framehouse/shader_set.h"

#include "framehouse/shader_records.h"

#define NAMES_CHUNK_SIZE ((size_t)64 * 1024)

ShaderSet *
shader_set_new(void)
{
	ShaderSet *set = g_new(ShaderSet, 1);

	*set = (ShaderSet){ g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(CompiledShader)),
			    reals_new(), g_string_chunk_new(NAMES_CHUNK_SIZE) };
	return set;
}

void
shader_set_free(ShaderSet *set)
{
	if (!set)
		return;
	g_ptr_array_unref(set->metrics);
	g_array_unref(set->shaders);
	g_array_unref(set->values);
	g_string_chunk_free(set->names);
	g_free(set);
}

int
shader_set_slot(const ShaderSet *set, const char *metric)
{
	guint slot;

	return g_ptr_array_find(set->metrics, metric, &slot) ? (int)slot : -1;
}

/* A file's stages follow one another, and so share their names. */
void
shader_set_add(ShaderSet *set, const char *shader, const char *stage, const char *origin)
{
	CompiledShader added = { 0 };

	if (set->shaders->len)
		added = *shader_set_at(set, set->shaders->len - 1);
	if (!same_text(added.shader, shader))
		added.shader = g_string_chunk_insert(set->names, shader);
	if (!same_text(added.origin, origin))
		added.origin = g_string_chunk_insert_const(set->names, origin);
	added.stage = stage;
	added.first_value = set->values->len;
	added.values = 0;
	g_array_append_val(set->shaders, added);
}

void
shader_set_put(ShaderSet *set, size_t slot, double value)
{
	CompiledShader *last = &g_array_index(set->shaders, CompiledShader, set->shaders->len - 1);

	if (slot >= last->values)
		g_array_set_size(set->values, (guint)(last->first_value + slot + 1));
	for (; last->values <= slot; last->values++)
		reals_data(set->values)[last->first_value + last->values] = NAN;
	reals_data(set->values)[last->first_value + slot] = value;
}

int
compare_compiled_shaders(const CompiledShader *a, const CompiledShader *b)
{
	int order = strcmp(a->shader, b->shader);

	if (!order)
		order = strcmp(a->stage, b->stage);
	return order ? order : strcmp(a->origin, b->origin);
}

static void
add_rows(Capture *capture, const ShaderSet *set, const CompiledShader *shader, StatisticRow *row,
	 double *totals)
{
	if (!same_text(row->shader, shader->shader))
		row->shader = texts_keep(&capture->texts, shader->shader);
	if (!same_text(row->origin, shader->origin))
		row->origin = texts_keep(&capture->texts, shader->origin);
	row->stage = shader->stage;
	for (size_t first = 0; first < shader->values; first += STATISTICS_IN_ROW) {
		bool has_any = false;

		row->part = (int64_t)(first / STATISTICS_IN_ROW);
		for (size_t i = 0; i < STATISTICS_IN_ROW; i++) {
			row->values[i] = shader_set_value(set, shader, first + i);
			if (isnan(row->values[i]))
				continue;
			totals[first + i] =
				(isnan(totals[first + i]) ? 0 : totals[first + i]) + row->values[i];
			has_any = true;
		}
		if (has_any)
			capture_add(capture, &statistic_records, row);
	}
}

void
capture_take_shader_set(Capture *capture, ShaderSet *set)
{
	g_autoptr(GArray) totals = reals_new();
	StatisticRow row = { 0 };
	int64_t count = 0;

	for (size_t slot = 0; slot < set->metrics->len; slot++)
		reals_add(totals, NAN);
	g_array_sort(set->shaders, (GCompareFunc)compare_compiled_shaders);
	for (size_t i = 0; i < set->shaders->len; i++) {
		const CompiledShader *shader = shader_set_at(set, i);

		if (i + 1 < set->shaders->len && compare_compiled_shaders(shader, shader + 1) == 0)
			continue;
		add_rows(capture, set, shader, &row, reals_data(totals));
		count += shader->values > 0;
	}
	for (size_t slot = 0; slot < set->metrics->len; slot++) {
		const char *metric = set->metrics->pdata[slot];

		capture_add(capture, &statistic_name_records,
			    &(StatisticName){ (int64_t)slot, metric });
		capture_measure(capture, intern_printf(STATISTIC_PREFIX "%s", metric),
				reals_data(totals)[slot]);
	}
	capture_measure(capture, STATISTIC_PREFIX "shaders", (double)count);
}
