#include "habits.h"

#define USUAL_LIMIT 25

const Setting habit_settings[] = {
	{ "n=", TAKES_LIMIT },	     { "s=", TAKES_ORDER },	  { "f=", TAKES_FILTER },
	{ "gt=", TAKES_THRESHOLDS }, { "ct=", TAKES_THRESHOLDS }, { 0 },
};

static const struct {
	const char *word, *statistic;
} statistics[] = {
	{ "Avg", "mean" }, { "Max", "max" }, { "Total", "total" }, { "Median", "median" }
};

GPtrArray *
habit_orders(void)
{
	GPtrArray *orders = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < 2 * G_N_ELEMENTS(statistics); i++)
		g_ptr_array_add(orders, g_strdup_printf("by%s%s", i % 2 ? "Gpu" : "Cpu",
							statistics[i / 2].word));
	return orders;
}

static bool
parse_order(Habits *habits, const char *text, GError **error)
{
	g_autoptr(GPtrArray) orders = habit_orders();

	for (size_t i = 0; i < orders->len; i++) {
		if (g_ascii_strcasecmp(text, orders->pdata[i]) == 0) {
			habits->clock = i % 2 ? CLOCK_GPU : CLOCK_CPU;
			habits->statistic = statistics[i / 2].statistic;
			return true;
		}
	}
	return fail(error, ERROR_USAGE,
		    "s= takes byCpu or byGpu and then Avg, Max, Total or Median, not '%s'", text);
}

static char *
unquoted(const char *text)
{
	size_t length = strlen(text);

	if (length >= 2 && strchr("'\"", *text) && text[length - 1] == *text)
		return g_strndup(text + 1, length - 2);
	return g_strdup(text);
}

static bool
parse_setting(Habits *habits, const char *key, const char *value, GError **error)
{
	if (same_text(key, "n="))
		return (parse_integer(value, &habits->limit) && habits->limit >= 0) ||
		       fail(error, ERROR_USAGE, "n= takes a whole number, not '%s'", value);
	if (same_text(key, "s="))
		return parse_order(habits, value, error);
	if (same_text(key, "f=")) {
		habits->filter = texts_take(&habits->texts, unquoted(value));
		return true;
	}
	return parse_duration(value, 1,
			      *key == 'g' ? &habits->least_gpu_ns : &habits->least_cpu_ns) ||
	       fail(error, ERROR_USAGE, "%s takes nanoseconds, or a time such as 50us, not '%s'",
		    key, value);
}

static bool
parse_word(Habits *habits, const Verb *verb, const char *word, GError **error)
{
	for (const Setting *setting = habit_settings; setting->key; setting++) {
		size_t length = strlen(setting->key);

		if ((verb->takes & setting->flag) &&
		    g_ascii_strncasecmp(word, setting->key, length) == 0)
			return parse_setting(habits, setting->key, word + length, error);
	}
	if (profile_number(word) >= 0 && (verb->takes & TAKES_PROFILE))
		habits->profile = profile_number(word);
	else if (g_ascii_isdigit(*word) && (verb->takes & TAKES_FRAMES) && !habits->frames)
		habits->frames = texts_keep(&habits->texts, word);
	else
		return fail(error, ERROR_USAGE, "'%s' is not an argument here; it takes %s", word,
			    *verb->arguments ? verb->arguments : "none");
	return true;
}

bool
habits_parse(Habits *habits, const Verb *verb, char **words, GError **error)
{
	*habits = (Habits){ .profile = -1,
			    .limit = USUAL_LIMIT,
			    .statistic = "total",
			    .least_cpu_ns = ABSENT,
			    .least_gpu_ns = ABSENT };
	for (; *words; words++)
		if (!parse_word(habits, verb, *words, error))
			return false;
	return habits->frames || !(verb->takes & NEEDS_FRAMES) ||
	       fail(error, ERROR_USAGE, "name a frame or a range; it takes %s", verb->arguments);
}

void
habits_release(Habits *habits)
{
	texts_release(&habits->texts);
}
