/* Plain results of any benchmark: a row is one repetition of one metric. */
#include "sheet.h"

typedef struct {
	Sheet *sheet;
	int labels[LABEL_COUNT], metric, value, captured_at;
	int better; /* it is a tag as well */
	GPtrArray *tag_keys;
	int tag_columns[MAX_COLUMNS]; /* for each key */
	int needed_width;	      /* a row may leave out tags at its end */
	GHashTable *directions; /* an interned metric -> the name of what rows say is better */
	char *time_cell, *time; /* the latest that was met, and as it is stored */
} ResultSheet;

static void
result_sheet_release(ResultSheet *results)
{
	sheet_free(results->sheet);
	g_ptr_array_unref(results->tag_keys);
	g_hash_table_unref(results->directions);
	g_free(results->time_cell);
	g_free(results->time);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ResultSheet, result_sheet_release)

/* A header that lacks one of the two is recognised all the same, so as to say what is missing. */
static bool
is_header(const Sheet *sheet)
{
	int essentials = sheet_has(sheet, "metric") + sheet_has(sheet, "value");
	int labels = sheet_has(sheet, "device") + sheet_has(sheet, "workload") +
		     sheet_has(sheet, "build");

	return sheet->separator != ' ' && (essentials == 2 || (essentials == 1 && labels >= 2));
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return sheet_recognise(head, is_header);
}

/* Where the number of the column called @name is kept; NULL for a tag. */
static int *
role_of(ResultSheet *results, const char *name)
{
	int label = label_from_name(name);

	if (label >= 0)
		return &results->labels[label];
	if (same_text(name, "metric"))
		return &results->metric;
	if (same_text(name, "value"))
		return &results->value;
	if (same_text(name, "captured_at"))
		return &results->captured_at;
	return NULL;
}

static bool
find_columns(ResultSheet *results, GError **error)
{
	const Sheet *sheet = results->sheet;
	g_auto(Texts) names = { 0 };
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	results->metric = results->value = results->captured_at = results->better = NO_COLUMN;
	for (int label = 0; label < LABEL_COUNT; label++)
		results->labels[label] = NO_COLUMN;
	for (int column = 0; column < sheet_columns(sheet); column++) {
		const char *title = sheet_title(sheet, column);
		const char *name = texts_take(&names, g_str_is_ascii(title) ? snake_case(title)
									    : g_strdup(title));
		int *role = role_of(results, name);

		if (!*name)
			continue;
		if (!g_hash_table_add(seen, (char *)name))
			return input_fail(sheet->input, error, "two columns are called '%s'", name);
		if (same_text(name, "better"))
			results->better = column;
		if (role) {
			*role = column;
			results->needed_width = column + 1;
		} else {
			results->tag_columns[results->tag_keys->len] = column;
			g_ptr_array_add(results->tag_keys, g_strdup(name));
		}
	}
	if (results->metric == NO_COLUMN || results->value == NO_COLUMN)
		return input_fail(sheet->input, error, "a table of results needs a column '%s'",
				  results->metric == NO_COLUMN ? "metric" : "value");
	return true;
}

/* Neighbouring rows often share their time, which is slow to parse. */
static bool
read_time(ResultSheet *results, ResultRow *row, GError **error)
{
	const char *text = sheet_text(results->sheet, results->captured_at);

	if (!*text)
		return true;
	if (!same_text(text, results->time_cell)) {
		g_autoptr(GDateTime) time = parse_time(text);

		if (!time)
			return input_fail(
				results->sheet->input, error,
				"'%.40s' in column 'captured_at' is not a time such as 2024-03-05T09:15:00Z",
				text);
		g_free(results->time_cell);
		g_free(results->time);
		results->time_cell = g_strdup(text);
		results->time = format_time(time);
	}
	row->captured_at = results->time;
	return true;
}

static bool
read_direction(ResultSheet *results, ResultRow *row, GError **error)
{
	const char *text = sheet_text(results->sheet, results->better);

	if (!*text)
		return true;

	g_autofree char *word = g_ascii_strdown(text, -1);
	const char *metric = intern(row->metric);

	if (!better_from_name(word, &row->better))
		return input_fail(
			results->sheet->input, error,
			"'%.40s' in column 'better' is not 'lower', 'higher' or 'neither'", text);

	const char *earlier = g_hash_table_lookup(results->directions, metric);

	if (earlier && !same_text(earlier, word))
		return input_fail(
			results->sheet->input, error,
			"column 'better' says '%s' of '%.40s', and an earlier row said '%s'", word,
			metric, earlier);
	g_hash_table_insert(results->directions, (char *)metric, (char *)better_name(row->better));
	row->states_better = true;
	return true;
}

static bool
read_row(ResultSheet *results, ResultRows *rows, GError **error)
{
	Sheet *sheet = results->sheet;
	const char *tags[MAX_COLUMNS];
	ResultRow row = { .metric = sheet_text(sheet, results->metric), .tags = tags };

	if (sheet->width < results->needed_width)
		return input_fail(sheet->input, error, "the row has %d cell%s and the header %d",
				  sheet->width, plural(sheet->width), sheet_columns(sheet));
	if (!sheet_check_width(sheet, error) ||
	    !sheet_number(sheet, results->value, &row.value, error) ||
	    !read_time(results, &row, error))
		return false;
	if (!*row.metric)
		return input_fail(sheet->input, error, "the row names no metric");
	if (isnan(row.value))
		return input_fail(
			sheet->input, error,
			"the value '%.40s' is not a number; leave out a row that has no result",
			sheet_text(sheet, results->value));
	if (!read_direction(results, &row, error))
		return false;
	if (result_rows_left(rows) == MAX_CAPTURES)
		return fail_on_too_many(sheet->input, error);
	for (int label = 0; label < LABEL_COUNT; label++)
		row.labels[label] = sheet_text(sheet, results->labels[label]);
	for (size_t i = 0; i < results->tag_keys->len; i++)
		tags[i] = sheet_text(sheet, results->tag_columns[i]);
	result_rows_add(rows, &row);
	return true;
}

static bool
read_results(Reading *reading, GError **error)
{
	g_auto(ResultSheet) results = {
		.sheet = sheet_open(reading->input, is_header, error),
		.tag_keys = g_ptr_array_new_with_free_func(g_free),
		.directions = g_hash_table_new(NULL, NULL),
	};

	if (!results.sheet || !find_columns(&results, error))
		return false;
	reading->rows = result_rows_new(results.tag_keys);
	while (sheet_next_row(results.sheet))
		if (!read_row(&results, reading->rows, error))
			return false;
	return sheet_check(results.sheet, error) &&
	       (result_rows_left(reading->rows) ||
		input_fail(reading->input, error, "the table has no rows"));
}

const Format results_format = { "table of results", recognise, read_results };
