#include "metrics.h"

const ScopeNames metric_scopes[SCOPE_COUNT] = {
	[SCOPE_FRAMES] = { "frames", "--pframes" },
	[SCOPE_CALLS] = { "calls", "--pcalls" },
	[SCOPE_DRAWS] = { "draws", "--pdrawcalls" },
};

typedef struct {
	const char *backend, *metric;
} MetricChoice;

/* Adds a MetricChoice for each of "backend: name, [group, id]". */
static bool
parse_backend(char *text, GArray *choices, Texts *texts)
{
	char *colon = strchr(text, ':');

	if (!colon)
		return !*g_strstrip(text);
	*colon = '\0';

	g_auto(GStrv) metrics = g_regex_split_simple(",(?!\\s*\\d+\\s*\\])", colon + 1, 0, 0);

	for (char **metric = metrics; *metric; metric++) {
		g_auto(GStrv) ids = g_regex_split_simple("^\\[\\s*(\\d+)\\s*,\\s*(\\d+)\\s*\\]$",
							 g_strstrip(*metric), 0, 0);
		bool numbered = g_strv_length(ids) > 2;
		MetricChoice choice = { texts_keep(texts, g_strstrip(text)),
					numbered ? texts_printf(texts, "[%s,%s]", ids[1], ids[2])
						 : texts_keep(texts, *metric) };

		if (!*choice.backend || !*choice.metric || (**metric == '[' && !numbered))
			return false;
		g_array_append_val(choices, choice);
	}
	return *metrics != NULL;
}

static GArray *
parse_selection(const char *text, Texts *texts)
{
	g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(MetricChoice));
	/* Keeping it makes it valid UTF-8, which the patterns need. */
	g_auto(GStrv) backends = g_strsplit(texts_keep(texts, text), ";", -1);

	for (char **backend = backends; *backend; backend++)
		if (!parse_backend(*backend, choices, texts))
			return NULL;
	return choices->len ? g_steal_pointer(&choices) : NULL;
}

char *
metric_selection_tidy(const char *text)
{
	g_auto(Texts) texts = { 0 };
	g_autoptr(GArray) choices = parse_selection(text, &texts);
	g_autoptr(GString) tidy = g_string_new(NULL);
	const char *backend = NULL;

	if (!choices)
		return NULL;
	for (size_t i = 0; i < choices->len; i++) {
		const MetricChoice *choice = &g_array_index(choices, MetricChoice, i);

		if (same_text(choice->backend, backend))
			g_string_append_printf(tidy, ",%s", choice->metric);
		else
			g_string_append_printf(tidy, "%s%s:%s", backend ? ";" : "", choice->backend,
					       choice->metric);
		backend = choice->backend;
	}
	return g_strdup(tidy->str);
}

Table *
metric_list_new(void)
{
	return table_new("device backend id metric group description");
}

void
metric_list_add(Table *list, const char *device, const char *output)
{
	g_auto(Texts) texts = { 0 };
	g_auto(GStrv) lines = g_strsplit(texts_keep(&texts, output), "\n", -1);
	const char *backend = NULL, *group = NULL, *group_id = NULL;
	size_t first_row = list->rows;

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) parts = g_regex_split_simple(
			"^(?|(Backend) ()(.*):|(Group) #(\\d+): (.*)\\.|(Metric) #(\\d+): (.*) \\(type: .*|(Description): ()(.*))$",
			g_strstrip(*line), 0, 0);

		if (g_strv_length(parts) < 4)
			continue;
		if (same_text(parts[1], "Backend")) {
			backend = texts_keep(&texts, parts[3]);
		} else if (same_text(parts[1], "Group")) {
			group_id = texts_keep(&texts, parts[2]);
			group = texts_keep(&texts, parts[3]);
		} else if (same_text(parts[1], "Metric") && backend && group) {
			table_add_row(
				list,
				ROW(text_value(device), text_value(backend),
				    text_value(texts_printf(&texts, "[%s,%s]", group_id, parts[2])),
				    text_value(parts[3]), text_value(group), text_value(NULL)));
		} else if (list->rows > first_row) {
			table_set(list, list->rows - 1, "description", text_value(parts[3]));
		}
	}
}

static bool
is_listed(const MetricChoice *choice, const Table *list)
{
	for (size_t row = 0; row < list->rows; row++)
		if (same_text(table_text(list, row, "backend"), choice->backend) &&
		    (same_text(table_text(list, row, "metric"), choice->metric) ||
		     same_text(table_text(list, row, "id"), choice->metric)))
			return true;
	return false;
}

bool
metric_selection_check(const char *selection, const Table *list, GError **error)
{
	g_auto(Texts) texts = { 0 };
	g_autoptr(GArray) choices = parse_selection(selection, &texts);

	for (size_t i = 0; choices && i < choices->len; i++) {
		const MetricChoice *choice = &g_array_index(choices, MetricChoice, i);

		if (!is_listed(choice, list))
			return fail(
				error, ERROR_DEVICE,
				"the device's glretrace has no metric '%s: %s'; --list-metrics shows those it has",
				choice->backend, choice->metric);
	}
	return true;
}
