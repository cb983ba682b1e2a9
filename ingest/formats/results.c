/* Plain results of any benchmark: a row is one repetition of one metric. */
#include "sheet.h"

typedef struct {
	Sheet *sheet;
	int labels[LABEL_COUNT], metric, value, captured_at;
	int better;			   /* it is a tag as well */
	const char *tag_keys[MAX_COLUMNS]; /* NULL for the columns above */
	int needed_width;		   /* a row may leave out tags at its end */
	GHashTable *occurrences;	   /* what a row says -> how many have said it */
	GHashTable *directions; /* an interned metric -> the name of what rows say is better */
	Texts *texts;
} ResultSheet;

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
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	results->metric = results->value = results->captured_at = results->better = NO_COLUMN;
	for (int label = 0; label < LABEL_COUNT; label++)
		results->labels[label] = NO_COLUMN;
	for (int column = 0; column < sheet_columns(sheet); column++) {
		const char *title = sheet_title(sheet, column);
		const char *name =
			texts_take(results->texts,
				   g_str_is_ascii(title) ? snake_case(title) : g_strdup(title));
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
			results->tag_keys[column] = name;
		}
	}
	if (results->metric == NO_COLUMN || results->value == NO_COLUMN)
		return input_fail(sheet->input, error, "a table of results needs a column '%s'",
				  results->metric == NO_COLUMN ? "metric" : "value");
	return true;
}

/*
 * A row is known by what it says and by how many equal rows precede it. So it stays the same when
 * the file grows, is sorted or is saved in another form, while equal rows are repetitions.
 */
static Hash
hash_row(ResultSheet *results, const Labels *labels, const char *metric, double value)
{
	g_autoptr(GString) identity = g_string_new(NULL);
	char number[G_ASCII_DTOSTR_BUF_SIZE];

	for (int label = 0; label < LABEL_COUNT; label++) {
		g_string_append(identity, labels->text[label] ? labels->text[label] : "");
		g_string_append_c(identity, '\r'); /* no cell can hold one */
	}
	g_string_append_printf(identity, "%s\r%s\r", metric,
			       g_ascii_dtostr(number, sizeof(number), value));

	guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(results->occurrences, identity->str));

	g_hash_table_insert(results->occurrences, g_strdup(identity->str),
			    GUINT_TO_POINTER(earlier + 1));
	g_string_append_printf(identity, "%u", earlier);
	return hash_bytes(identity->str, identity->len);
}

static bool
read_time(const ResultSheet *results, Capture *capture, GError **error)
{
	const char *text = sheet_text(results->sheet, results->captured_at);
	g_autoptr(GDateTime) time = *text ? parse_time(text) : NULL;

	if (time)
		capture->captured_at = texts_take(&capture->texts, format_time(time));
	return time || !*text ||
	       input_fail(
		       results->sheet->input, error,
		       "'%.40s' in column 'captured_at' is not a time such as 2024-03-05T09:15:00Z",
		       text);
}

static bool
read_direction(ResultSheet *results, Capture *capture, const char *metric, GError **error)
{
	const char *text = sheet_text(results->sheet, results->better);
	g_autofree char *word = g_ascii_strdown(text, -1);

	if (!*text)
		return true;
	if (!better_from_name(word, &capture->better))
		return input_fail(
			results->sheet->input, error,
			"'%.40s' in column 'better' is not 'lower', 'higher' or 'neither'", text);

	const char *earlier = g_hash_table_lookup(results->directions, intern(metric));

	if (earlier && !same_text(earlier, word))
		return input_fail(
			results->sheet->input, error,
			"column 'better' says '%s' of '%.40s', and an earlier row said '%s'", word,
			metric, earlier);
	g_hash_table_insert(results->directions, (char *)intern(metric),
			    (char *)better_name(capture->better));
	capture->states_better = true;
	return true;
}

static Capture *
read_row(ResultSheet *results, GError **error)
{
	g_autoptr(Capture) capture = capture_new("results", RANK_RESULT, "result");
	Sheet *sheet = results->sheet;
	const char *metric = sheet_text(sheet, results->metric);
	double value;

	if (sheet->width < results->needed_width) {
		input_fail(sheet->input, error, "the row has %d cell%s and the header %d",
			   sheet->width, plural(sheet->width), sheet_columns(sheet));
		return NULL;
	}
	if (!sheet_check_width(sheet, error) ||
	    !sheet_number(sheet, results->value, &value, error) ||
	    !read_time(results, capture, error))
		return NULL;
	if (!*metric) {
		input_fail(sheet->input, error, "the row names no metric");
		return NULL;
	}
	if (isnan(value)) {
		input_fail(sheet->input, error,
			   "the value '%.40s' is not a number; leave out a row that has no result",
			   sheet_text(sheet, results->value));
		return NULL;
	}
	if (!read_direction(results, capture, metric, error))
		return NULL;
	for (int label = 0; label < LABEL_COUNT; label++) {
		const char *text = sheet_text(sheet, results->labels[label]);

		capture->labels.text[label] = *text ? intern(text) : NULL;
	}
	for (int column = 0; column < sheet->width; column++)
		if (results->tag_keys[column])
			tags_set(&capture->tags, results->tag_keys[column], sheet->cells[column]);
	capture_measure(capture, metric, value);
	capture->hash = hash_row(results, &capture->labels, metric, value);
	return g_steal_pointer(&capture);
}

static bool
read_results(Reading *reading, GError **error)
{
	g_autoptr(Sheet) sheet = sheet_open(reading->input, is_header, error);
	g_autoptr(GHashTable) occurrences =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) directions = g_hash_table_new(NULL, NULL);
	g_auto(Texts) texts = { 0 };
	ResultSheet results = { .sheet = sheet,
				.occurrences = occurrences,
				.directions = directions,
				.texts = &texts };

	if (!sheet || !find_columns(&results, error))
		return false;
	while (sheet_next_row(sheet)) {
		Capture *capture = read_row(&results, error);

		if (!capture || !reading_add(reading, capture, error))
			return false;
	}
	return sheet_check(sheet, error) &&
	       (reading->captures->len ||
		input_fail(reading->input, error, "the table has no rows"));
}

const Format results_format = { "table of results", recognise, read_results };
