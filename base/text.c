#include "framehouse/base.h"

/* g_intern_string() would keep every outgrown copy of its table as well. */
static const char *
intern_valid(const char *text)
{
	static GMutex lock;
	static GStringChunk *texts;

	g_mutex_lock(&lock);
	if (!texts)
		texts = g_string_chunk_new((size_t)64 * 1024);
	text = g_string_chunk_insert_const(texts, text);
	g_mutex_unlock(&lock);
	return text;
}

const char *
intern(const char *text)
{
	if (!text)
		return NULL;

	g_autofree char *repaired =
		g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);

	return intern_valid(repaired ? repaired : text);
}

const char *
intern_printf(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return intern(text);
}

const char *
texts_keep(Texts *texts, const char *text)
{
	if (!text)
		return NULL;
	texts->kept = g_slist_prepend(texts->kept, g_utf8_make_valid(text, -1));
	return texts->kept->data;
}

const char *
texts_take(Texts *texts, char *text)
{
	g_autofree char *taken = text;

	return texts_keep(texts, taken);
}

const char *
texts_printf(Texts *texts, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return texts_take(texts, text);
}

void
texts_release(Texts *texts)
{
	g_slist_free_full(g_steal_pointer(&texts->kept), g_free);
}

char *
snake_case(const char *title)
{
	GString *name = g_string_new(NULL);
	bool new_word = false;

	for (const char *c = title; *c; c++) {
		if (!g_ascii_isalnum(*c) && *c != '%') {
			new_word = true;
			continue;
		}
		if (name->len && (new_word || *c == '%'))
			g_string_append_c(name, '_');
		if (*c == '%')
			g_string_append(name, "pct");
		else
			g_string_append_c(name, g_ascii_tolower(*c));
		new_word = *c == '%';
	}
	return g_string_free(name, FALSE);
}

const char *
snake_case_name(const char *title)
{
	g_autofree char *name = snake_case(title);

	return intern(name);
}

/* XML cannot hold the last two, even as references. */
static bool
is_printable(gunichar character)
{
	return g_unichar_validate(character) && !g_unichar_iscntrl(character) &&
	       character != 0xfffe && character != 0xffff;
}

char *
printable(const char *text)
{
	GString *safe = g_string_new(NULL);

	while (*text) {
		gunichar character = g_utf8_get_char_validated(text, -1);

		if (is_printable(character)) {
			g_string_append_unichar(safe, character);
			text = g_utf8_next_char(text);
		} else {
			g_string_append_printf(safe, "\\x%02x", (unsigned char)*text++);
		}
	}
	return g_string_free(safe, FALSE);
}

GRegex *
pattern_new(const char *pattern, GError **error)
{
	GError *cause = NULL;
	GRegex *regex =
		g_regex_new(pattern ? pattern : "", G_REGEX_CASELESS | G_REGEX_RAW, 0, &cause);

	if (!regex)
		fail_from(error, ERROR_USAGE, cause);
	return regex;
}

const GRegex *
fixed_regex(const char *pattern)
{
	static GMutex lock;
	static GHashTable *compiled;

	g_mutex_lock(&lock);
	if (!compiled)
		compiled = g_hash_table_new(g_str_hash, g_str_equal);

	GRegex *regex = g_hash_table_lookup(compiled, pattern);

	if (!regex) {
		regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_NEWLINE_ANYCRLF, 0, NULL);
		g_hash_table_insert(compiled, g_strdup(pattern), regex);
	}
	g_mutex_unlock(&lock);
	return regex;
}

const char *
plural(int64_t count)
{
	return count == 1 ? "" : "s";
}

/* The end of a version sorts after a pre-release suffix and before everything else. */
static int
version_weight(const char *text)
{
	static const char *const pre_releases[] = { "devel", "dev", "alpha", "beta", "pre", "rc" };
	const char *word = text + (*text == '-' || *text == '_' || *text == '.');

	if (*text == '~')
		return -100;
	for (int i = 0; i < (int)G_N_ELEMENTS(pre_releases); i++) {
		size_t length = strlen(pre_releases[i]);

		if (g_ascii_strncasecmp(word, pre_releases[i], length) == 0 &&
		    !g_ascii_isalpha(word[length]))
			return -50 + i;
	}
	return (unsigned char)*text;
}

/* Compares two runs of digits of any length by value, and steps over them. */
static int
compare_numbers(const char **a, const char **b)
{
	const char *digits_a = *a + strspn(*a, "0"), *digits_b = *b + strspn(*b, "0");
	size_t length_a = strspn(digits_a, "0123456789"), length_b = strspn(digits_b, "0123456789");

	*a = digits_a + length_a;
	*b = digits_b + length_b;
	if (length_a != length_b)
		return length_a < length_b ? -1 : 1;
	return memcmp(digits_a, digits_b, length_a);
}

int
compare_versions(const char *a, const char *b)
{
	const char *x = a, *y = b;

	while (*x || *y) {
		bool numbers = g_ascii_isdigit(*x) && g_ascii_isdigit(*y);
		int order =
			numbers ? compare_numbers(&x, &y) : version_weight(x) - version_weight(y);

		if (order)
			return order;
		if (!numbers) {
			x++;
			y++;
		}
	}
	return strcmp(a, b);
}

int
compare_version_pointers(const void *a, const void *b)
{
	return compare_versions(*(const char *const *)a, *(const char *const *)b);
}

int
compare_text_pointers(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *
sorted_keys(GHashTable *table)
{
	GPtrArray *keys = g_ptr_array_sized_new(g_hash_table_size(table));
	GHashTableIter each;
	void *key;

	g_hash_table_iter_init(&each, table);
	while (g_hash_table_iter_next(&each, &key, NULL))
		g_ptr_array_add(keys, key);
	g_ptr_array_sort(keys, compare_text_pointers);
	return keys;
}
