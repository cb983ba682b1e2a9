/* What a selection asks for, and its written form. */
#include "selecting.h"

const char *
key_name(int key)
{
	if (key < LABEL_COUNT)
		return label_names[key];
	return key == KEY_MODE ? "mode" : "status";
}

/* -1 for the key of a tag. */
static int
key_from_name(const char *name)
{
	for (int key = KEY_MODE; key < SELECTION_KEYS; key++)
		if (same_text(name, key_name(key)))
			return key;
	return label_from_name(name);
}

static bool
has_text(const GPtrArray *texts, const char *text)
{
	return g_ptr_array_find_with_equal_func((GPtrArray *)texts, text, g_str_equal, NULL);
}

static void
add_text(Selection *selection, GPtrArray **list, const char *text)
{
	const char *kept = texts_keep(&selection->texts, text);

	if (!*list)
		*list = g_ptr_array_new();
	if (!has_text(*list, kept))
		g_ptr_array_add(*list, (char *)kept);
}

static void
add_texts(Selection *selection, GPtrArray **list, const GPtrArray *texts)
{
	for (size_t i = 0; texts && i < texts->len; i++)
		add_text(selection, list, texts->pdata[i]);
}

Selection *
selection_new(Store *store)
{
	Selection *selection = g_new0(Selection, 1);

	selection->store = store;
	return selection;
}

Selection *
selection_copy(const Selection *selection)
{
	Selection *copy = selection_new(selection->store);

	copy->text = texts_keep(&copy->texts, selection->text);
	copy->run = selection->run;
	for (int key = 0; key < SELECTION_KEYS; key++)
		add_texts(copy, &copy->values[key], selection->values[key]);
	add_texts(copy, &copy->tags, selection->tags);
	if (selection->setups)
		copy->setups = g_array_ref(selection->setups);
	return copy;
}

Selection *
selection_of_row(Store *store, const Table *table, size_t row)
{
	Selection *selection = selection_new(store);

	for (int key = 0; key <= KEY_MODE; key++)
		selection_set(selection, key, table_text(table, row, key_name(key)));
	selection->text = selection_value(selection, LABEL_BUILD);
	return selection;
}

void
selection_free(Selection *selection)
{
	if (!selection)
		return;
	for (int key = 0; key < SELECTION_KEYS; key++)
		g_clear_pointer(&selection->values[key], g_ptr_array_unref);
	g_clear_pointer(&selection->tags, g_ptr_array_unref);
	g_clear_pointer(&selection->setups, g_array_unref);
	texts_release(&selection->texts);
	g_free(selection);
}

void
selection_set(Selection *selection, int key, const char *value)
{
	g_clear_pointer(&selection->values[key], g_ptr_array_unref);
	if (value)
		add_text(selection, &selection->values[key], value);
}

void
selection_add(Selection *selection, int key, const char *value)
{
	add_text(selection, &selection->values[key], value);
}

void
selection_take_key(Selection *selection, const Selection *from, int key)
{
	selection_set(selection, key, NULL);
	add_texts(selection, &selection->values[key], from->values[key]);
}

const char *
selection_value(const Selection *selection, int key)
{
	const GPtrArray *values = selection->values[key];

	return values && values->len == 1 ? values->pdata[0] : NULL;
}

bool
selection_has_tag(const Selection *selection, const char *key)
{
	g_autofree char *start = g_strconcat(key, "=", NULL);

	for (size_t i = 0; selection->tags && i < selection->tags->len; i++)
		if (g_str_has_prefix(selection->tags->pdata[i], start))
			return true;
	return false;
}

bool
is_selector(const char *text)
{
	return g_regex_match_simple("^(\\d+$|[\\w.-]+=)", text, G_REGEX_RAW, 0);
}

static bool
add_term(Selection *selection, const char *term, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(term, "=", 2);
	int key = key_from_name(parts[0]);

	if (!*parts[1])
		return fail(error, ERROR_USAGE, "'%s' needs a value", term);
	if (key >= 0)
		add_text(selection, &selection->values[key], parts[1]);
	else
		add_text(selection, &selection->tags, term);
	return true;
}

bool
selection_parse(Selection *selection, const char *text, GError **error)
{
	/* A comma starts a new term only before "key=", so a value may hold one. */
	g_auto(GStrv) terms = g_regex_split_simple(",(?=[\\w.-]+=)", text, G_REGEX_RAW, 0);

	selection->text = texts_keep(&selection->texts, text);
	if (parse_integer(text, &selection->run))
		return selection->run > 0 || fail(error, ERROR_USAGE, "there is no run %s", text);
	if (!is_selector(text) || !strchr(text, '='))
		return fail(error, ERROR_USAGE,
			    "'%s' is not a run's id, a selector such as build=b07, or a file",
			    text);
	for (char **term = terms; *term; term++)
		if (!add_term(selection, *term, error))
			return false;
	return true;
}

bool
selection_narrow(Selection *selection, const char *const labels[LABEL_COUNT], GError **error)
{
	for (int label = 0; label < LABEL_COUNT; label++) {
		if (!labels[label])
			continue;
		if (selection->values[label] && !has_text(selection->values[label], labels[label]))
			return fail(error, ERROR_USAGE, "no run can match both %s and --%s %s",
				    selection->text, label_names[label], labels[label]);
		selection_set(selection, label, labels[label]);
	}
	return true;
}

bool
require_one_build(const Selection *selection, GError **error)
{
	if (selection->values[LABEL_BUILD] && !selection_value(selection, LABEL_BUILD))
		return fail(error, ERROR_USAGE, "%s names several builds, and one is needed here",
			    selection->text);
	return true;
}

GPtrArray *
selection_terms(const Selection *selection)
{
	GPtrArray *terms = g_ptr_array_new_with_free_func(g_free);

	for (int key = 0; key < SELECTION_KEYS; key++)
		for (size_t i = 0; selection->values[key] && i < selection->values[key]->len; i++)
			g_ptr_array_add(terms, g_strconcat(key_name(key), "=",
							   selection->values[key]->pdata[i], NULL));
	for (size_t i = 0; selection->tags && i < selection->tags->len; i++)
		g_ptr_array_add(terms, g_strdup(selection->tags->pdata[i]));
	return terms;
}

char *
selection_describe(const Selection *selection)
{
	g_autoptr(GPtrArray) terms = selection_terms(selection);

	if (selection->run)
		return g_strdup(selection->text);
	if (!terms->len)
		return g_strdup("the warehouse");
	g_ptr_array_add(terms, NULL);
	return g_strjoinv(",", (char **)terms->pdata);
}

static bool
parse_ends(const char *first, const char *last, FrameRange *range)
{
	if (!parse_integer(first, &range->first))
		return false;
	if (!last)
		range->last = range->first;
	else if (!*last)
		range->last = INT64_MAX;
	else if (!parse_integer(last, &range->last))
		return false;
	return range->first <= range->last;
}

bool
frame_range_parse(const char *text, FrameRange *range, GError **error)
{
	g_auto(GStrv) ends = g_strsplit(text, "-", 2);

	if (ends[0] && parse_ends(ends[0], ends[1], range))
		return true;
	return fail(error, ERROR_USAGE,
		    "'%s' is not a frame or a range of frames, such as 7, 10-20 or 10-", text);
}

bool
require_only_workloads(const Selection *selection, GError **error)
{
	bool asks_more = selection->run || selection->tags;

	for (int key = 0; key < SELECTION_KEYS; key++)
		asks_more |= selection->values[key] && key != LABEL_WORKLOAD &&
			     key != LABEL_WORKLOAD_VERSION;
	return !asks_more ||
	       fail(error, ERROR_USAGE, "a trace is chosen by workload and workload_version");
}
