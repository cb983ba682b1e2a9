/* What Tab offers. */
#include "console.h"
#include "habits.h"

#include "framehouse/vocabulary.h"

typedef struct {
	Session *session;
	const char *typed; /* the part of the last word that a choice replaces */
	GPtrArray *choices;
} Completion;

/* @ending follows it: a space, unless the word goes on. */
static void
offer(Completion *completion, const char *choice, const char *ending)
{
	g_autofree char *safe = printable(choice);

	if (g_ascii_strncasecmp(safe, completion->typed, strlen(completion->typed)) == 0)
		g_ptr_array_add(completion->choices, g_strconcat(safe, ending, NULL));
}

/* Frees @choices. */
static void
offer_all(Completion *completion, GPtrArray *choices)
{
	for (size_t i = 0; i < choices->len; i++)
		offer(completion, choices->pdata[i], " ");
	g_ptr_array_unref(choices);
}

/* The words of a usage such as "wall|cpu|gpu". */
static void
offer_alternatives(Completion *completion, const char *usage)
{
	g_autoptr(GRegex) regex = g_regex_new("(?:^|\\G\\|)([a-z][a-z-]*)", 0, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(regex, usage, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *choice = g_match_info_fetch(match, 1);

		offer(completion, choice, " ");
	}
}

static void
offer_values(Completion *completion, const char *key)
{
	Store *stores[] = { completion->session->warehouse, completion->session->scratch };

	for (size_t i = 0; i < G_N_ELEMENTS(stores); i++)
		if (stores[i])
			offer_all(completion,
				  known_values(stores[i], same_text(key, "f") ? "function" : key));
}

static void
offer_queries(Completion *completion)
{
	g_autoptr(Table) queries = query_catalogue();

	for (size_t row = 0; row < queries->rows; row++)
		offer(completion, table_text(queries, row, "name"), " ");
}

static void
offer_files(Completion *completion)
{
	const char *slash = strrchr(completion->typed, '/');
	g_autofree char *folder =
		g_strndup(completion->typed, slash ? (size_t)(slash + 1 - completion->typed) : 0);
	g_autoptr(GDir) listing = g_dir_open(*folder ? folder : ".", 0, NULL);

	if (!listing)
		return;
	for (const char *name = g_dir_read_name(listing); name; name = g_dir_read_name(listing)) {
		g_autofree char *path = g_strconcat(folder, name, NULL);

		offer(completion, path, g_file_test(path, G_FILE_TEST_IS_DIR) ? "/" : " ");
	}
}

static void
offer_options(Completion *completion, const Option *options)
{
	for (; options && options->name; options++) {
		g_autofree char *word = g_strconcat("--", options->name, NULL);

		offer(completion, word, " ");
	}
}

static void
offer_for_command(Completion *completion, const Command *command, const char *previous, bool first)
{
	const Option *option = option_taking_value(command->options, previous);

	if (!option)
		option = option_taking_value(global_options, previous);
	if (option && g_str_has_prefix(option->argument, "FILE")) {
		offer_files(completion);
	} else if (option) {
		offer_alternatives(completion, option->argument);
		offer_values(completion, option->name);
	} else if (*completion->typed == '-') {
		offer_options(completion, command->options);
		offer_options(completion, global_options);
	} else if (first && same_text(command->name, "query")) {
		offer_queries(completion);
	} else if (first && command->kinds) {
		offer_alternatives(completion, command->kinds);
	} else {
		for (int label = 0; label < LABEL_COUNT; label++)
			offer(completion, label_names[label], "=");
		for (size_t i = 0; completion->session->profiles[i]; i++)
			offer(completion, i ? "p2" : "p1", " ");
		if (*completion->typed)
			offer_files(completion);
	}
}

static void
offer_for_verb(Completion *completion, const Verb *verb)
{
	for (const Setting *setting = habit_settings; setting->key; setting++)
		if (verb->takes & setting->flag)
			offer(completion, setting->key, "");
	if (verb->takes & TAKES_PROFILE) {
		offer(completion, "p1", " ");
		offer(completion, "p2", " ");
	}
}

static void
offer_for_sql(Completion *completion, const char *line)
{
	size_t quotes = 0;

	for (const char *c = line; *c; c++)
		quotes += *c == '\'';
	if (quotes % 2 == 0) {
		offer_all(completion, relation_names());
		return;
	}

	/* Inside a text: the values of the column that it is compared with. */
	g_auto(GStrv) parts =
		g_regex_split_simple("(\\w+)\\s*(?:=|<>|!=|like|in\\s*\\()\\s*'[^']*$", line,
				     G_REGEX_CASELESS | G_REGEX_RAW, 0);

	if (parts[1])
		offer_values(completion, parts[1]);
	/* Each choice closes the text, in place of ending with a space. */
	for (size_t i = 0; i < completion->choices->len; i++)
		*strrchr(completion->choices->pdata[i], ' ') = '\'';
}

static void
offer_for_words(Completion *completion, char **words)
{
	const size_t last = g_strv_length(words) - 1;
	const Verb *verb = find_verb(words[0]);
	g_autofree char *name = g_ascii_strdown(words[0], -1);
	g_auto(GStrv) term =
		g_regex_split_simple("([\\w.-]+)=\\^?(?=[^=]*$)", words[last], G_REGEX_RAW, 0);

	completion->typed = words[last];
	if (last == 0 || (last == 1 && same_text(name, "help"))) {
		offer_all(completion, first_words());
	} else if (term[0] && term[1]) {
		g_autofree char *key = g_ascii_strdown(term[1] + strspn(term[1], "-"), -1);

		completion->typed += strlen(words[last]) - strlen(term[2] ? term[2] : "");
		if (verb && same_text(key, "s"))
			offer_all(completion, habit_orders());
		else
			offer_values(completion, key);
	} else if (verb) {
		offer_for_verb(completion, verb);
	} else if (find_command(name)) {
		offer_for_command(completion, find_command(name), words[last - 1], last == 1);
	}
}

GPtrArray *
completions(Session *session, const char *line, size_t *typed)
{
	/* A "|" is added and later cut off, so that a line that ends in a space has a last word. */
	g_autofree char *marked = g_strconcat(line + strspn(line, " "), "|", NULL);
	g_auto(GStrv) words = g_regex_split_simple("[ \t\n]+", marked, G_REGEX_RAW, 0);
	Completion completion = { session, line + strlen(line),
				  g_ptr_array_new_with_free_func(g_free) };
	GPtrArray *choices = completion.choices;

	*strrchr(words[g_strv_length(words) - 1], '|') = '\0';
	if (words[1] && (starts_sql(line) || same_text(words[0], "sql"))) {
		while (completion.typed > line && !strchr(" \t\n,()'", completion.typed[-1]))
			completion.typed--;
		offer_for_sql(&completion, line);
	} else {
		offer_for_words(&completion, words);
	}
	*typed = strlen(completion.typed);
	g_ptr_array_sort(choices, compare_text_pointers);
	for (guint i = choices->len; i > 1; i--)
		if (same_text(choices->pdata[i - 1], choices->pdata[i - 2]))
			g_ptr_array_remove_index(choices, i - 1);
	return choices;
}
