#include "result_rows.h"

#include <xxhash.h>

/* In the spool its texts follow it, each with its NUL: metric, time, labels and tags. */
typedef struct {
	double value;
	uint32_t text_bytes;
	bool states_better;
	uint8_t better;
} __attribute__((packed)) PackedRow;

/* How many rows have said something, which is known by 96 bits of its hash. */
typedef struct {
	uint64_t high;
	uint32_t low;
	uint32_t count; /* 0 in a free slot */
} Tally;

struct ResultRows {
	GPtrArray *tag_keys;
	Spool *spool;
	size_t left;
	GString *texts, *identity; /* of the current row */
	Tally *tallies;		   /* a hash table, made when the first row is taken */
	size_t slots;
};

ResultRows *
result_rows_new(GPtrArray *tag_keys)
{
	ResultRows *rows = g_new0(ResultRows, 1);

	rows->tag_keys = g_ptr_array_ref(tag_keys);
	rows->spool = spool_new();
	rows->texts = g_string_new(NULL);
	rows->identity = g_string_new(NULL);
	return rows;
}

void
result_rows_free(ResultRows *rows)
{
	if (!rows)
		return;
	g_ptr_array_unref(rows->tag_keys);
	spool_free(rows->spool);
	g_string_free(rows->texts, TRUE);
	g_string_free(rows->identity, TRUE);
	g_free(rows->tallies);
	g_free(rows);
}

static void
append_text(GString *to, const char *text, char end)
{
	if (text && *text)
		g_string_append(to, text);
	g_string_append_c(to, end);
}

void
result_rows_add(ResultRows *rows, const ResultRow *row)
{
	GString *texts = g_string_truncate(rows->texts, 0);

	append_text(texts, row->metric, '\0');
	append_text(texts, row->captured_at, '\0');
	for (int label = 0; label < LABEL_COUNT; label++)
		append_text(texts, row->labels[label], '\0');
	for (size_t i = 0; i < rows->tag_keys->len; i++)
		append_text(texts, row->tags[i], '\0');

	PackedRow packed = { row->value, (uint32_t)texts->len, row->states_better,
			     (uint8_t)row->better };

	spool_write(rows->spool, &packed, sizeof(packed));
	spool_write(rows->spool, texts->str, texts->len);
	rows->left++;
}

size_t
result_rows_left(const ResultRows *rows)
{
	return rows->left;
}

/* Returns how many rows had this identity before. */
static uint32_t
count_row(ResultRows *rows, const GString *identity)
{
	XXH128_hash_t hash = XXH3_128bits(identity->str, identity->len);
	Tally *tally = &rows->tallies[hash.high64 % rows->slots];

	while (tally->count && (tally->high != hash.high64 || tally->low != (uint32_t)hash.low64))
		if (++tally == rows->tallies + rows->slots)
			tally = rows->tallies;
	tally->high = hash.high64;
	tally->low = (uint32_t)hash.low64;
	return tally->count++;
}

/*
 * A row is known by what it says and by how many equal rows precede it. So it stays the same when
 * the file grows, is sorted or is saved in another form, while equal rows are repetitions.
 */
static Hash
hash_row(ResultRows *rows, const Labels *labels, const char *metric, double value)
{
	const char end = '\r'; /* no cell can hold one */
	GString *identity = g_string_truncate(rows->identity, 0);
	char number[G_ASCII_DTOSTR_BUF_SIZE];

	for (int label = 0; label < LABEL_COUNT; label++)
		append_text(identity, labels->text[label], end);
	append_text(identity, metric, end);
	append_text(identity, g_ascii_dtostr(number, sizeof(number), value), end);

	uint32_t earlier = count_row(rows, identity);

	if (earlier)
		g_string_append_printf(identity, "%u", earlier);
	else
		g_string_append_c(identity, '0');
	return hash_bytes(identity->str, identity->len);
}

static const char *
take_text(const char **texts)
{
	const char *text = *texts;

	*texts += strlen(text) + 1;
	return text;
}

static Capture *
unpack(ResultRows *rows, const PackedRow *packed, const char *texts)
{
	Capture *capture = capture_new("results", RANK_RESULT, "result");
	const char *metric = take_text(&texts), *captured_at = take_text(&texts);

	if (*captured_at)
		capture->captured_at = texts_keep(&capture->texts, captured_at);
	for (int label = 0; label < LABEL_COUNT; label++) {
		const char *text = take_text(&texts);

		capture->labels.text[label] = *text ? intern(text) : NULL;
	}
	for (size_t i = 0; i < rows->tag_keys->len; i++)
		tags_set(&capture->tags, rows->tag_keys->pdata[i], take_text(&texts));
	capture->states_better = packed->states_better;
	capture->better = packed->better;
	capture_measure(capture, metric, packed->value);
	capture->hash = hash_row(rows, &capture->labels, metric, packed->value);
	return capture;
}

Capture *
result_rows_take(ResultRows *rows, GError **error)
{
	PackedRow packed;

	if (!rows->tallies) {
		if (!spool_rewind(rows->spool, error))
			return NULL;
		rows->slots = rows->left + rows->left / 4 + 1;
		rows->tallies = g_new0(Tally, rows->slots);
	}
	if (!spool_read(rows->spool, &packed, sizeof(packed), error))
		return NULL;
	g_string_set_size(rows->texts, packed.text_bytes);
	if (!spool_read(rows->spool, rows->texts->str, rows->texts->len, error))
		return NULL;
	rows->left--;
	return unpack(rows, &packed, rows->texts->str);
}
