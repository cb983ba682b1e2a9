#include "statistics.h"

/* Each compiler has its own word for these. */
static const struct {
	const char *word, *metric;
} fixed_names[] = {
	{ "inst", "instructions" },	    { "instrs", "instructions" },
	{ "code_size", "code_size_bytes" }, { "bytes", "code_size_bytes" },
	{ "maxwaves", "max_waves" },	    { "shaders", "shader_parts" },
};

static const char *const kinds_of_spill[] = { "spilled_sgprs", "spilled_vgprs" };

StatisticsReader
statistics_reader_new(Input *input)
{
	return (StatisticsReader){ input, shader_set_new(),
				   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
				   g_hash_table_new(g_str_hash, g_str_equal) };
}

void
statistics_reader_release(StatisticsReader *reader)
{
	shader_set_free(reader->set);
	g_hash_table_unref(reader->slots);
	g_hash_table_unref(reader->stages);
}

/* NULL for what identifies a shader, is a time and so not exact, or is a user's own words. */
static const char *
metric_of_title(const char *title)
{
	g_autofree char *name = snake_case(title);

	if (g_regex_match(fixed_regex("^$|hash|_ns$|^(subgroup_size|notes?|comments?|remarks?)$"),
			  name, 0, NULL))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(fixed_names); i++)
		if (same_text(name, fixed_names[i].word))
			return intern(fixed_names[i].metric);
	return intern(name);
}

bool
statistics_slot(StatisticsReader *reader, const char *title, int *slot, GError **error)
{
	void *known;

	if (g_hash_table_lookup_extended(reader->slots, title, NULL, &known)) {
		*slot = GPOINTER_TO_INT(known);
		return true;
	}
	if (g_hash_table_size(reader->slots) == MAX_STATISTICS ||
	    strlen(title) > LONGEST_STATISTICS_NAME)
		return input_fail(
			reader->input, error,
			"more than %d statistics, or a name of more than %d bytes, which are the limits",
			MAX_STATISTICS, LONGEST_STATISTICS_NAME);

	const char *metric = metric_of_title(title);

	if (metric && shader_set_slot(reader->set, metric) < 0)
		g_ptr_array_add(reader->set->metrics, (char *)metric);
	*slot = metric ? shader_set_slot(reader->set, metric) : NO_SLOT;
	g_hash_table_insert(reader->slots, g_strdup(title), GINT_TO_POINTER(*slot));
	return true;
}

static bool
is_usable_name(const char *name)
{
	return strlen(name) <= LONGEST_STATISTICS_NAME && g_utf8_validate(name, -1, NULL);
}

bool
statistics_start_shader(StatisticsReader *reader, const char *shader, const char *stage,
			const char *origin, GError **error)
{
	if (!is_usable_name(shader) || !is_usable_name(stage) || !is_usable_name(origin))
		return input_fail(
			reader->input, error,
			"a name is not UTF-8, or has more than %d bytes, which is the limit",
			LONGEST_STATISTICS_NAME);
	if (!g_hash_table_contains(reader->stages, stage))
		g_hash_table_add(reader->stages, (char *)intern(stage));
	if (reader->set->shaders->len == MAX_COMPILED_SHADERS ||
	    g_hash_table_size(reader->stages) > MAX_STAGES)
		return input_fail(reader->input, error,
				  "more than %d shaders or %d kinds of stage, which are the limits",
				  MAX_COMPILED_SHADERS, MAX_STAGES);
	shader_set_add(reader->set, shader, g_hash_table_lookup(reader->stages, stage), origin);
	return true;
}

bool
statistics_end_shader(StatisticsReader *reader, GError **error)
{
	const ShaderSet *set = reader->set;
	const CompiledShader *shader = shader_set_at(set, set->shaders->len - 1);
	double spills = NAN;
	int slot = NO_SLOT;

	for (size_t i = 0; i < shader->values; i++)
		for (size_t kind = 0; kind < G_N_ELEMENTS(kinds_of_spill); kind++)
			if (strcmp(set->metrics->pdata[i], kinds_of_spill[kind]) == 0 &&
			    !isnan(shader_set_value(set, shader, i)))
				spills = (isnan(spills) ? 0 : spills) +
					 shader_set_value(set, shader, i);
	if (isnan(spills))
		return true;
	if (!statistics_slot(reader, SPILLS, &slot, error))
		return false;
	shader_set_put(reader->set, (size_t)slot, spills);
	return true;
}

bool
statistics_finish(StatisticsReader *reader, Reading *reading, const char *format, const char *cut,
		  GError **error)
{
	if (!reader->set->values->len)
		return input_fail(reader->input, error, "no shader has any statistics");

	Capture *capture = capture_new(format, RANK_RESULT, STATISTICS_MODE);

	if (cut)
		capture_degrade(capture, STATUS_INCOMPLETE, "%s", cut);
	capture_take_shader_set(capture, reader->set);
	return reading_add(reading, capture, error);
}
