/* Numbers, durations and times from text. */
#include "framehouse/base.h"

#include <errno.h>

/* g_ascii_string_to_signed() refuses good numbers now and then, when two threads start at once. */
bool
parse_integer(const char *text, int64_t *value)
{
	char *end;

	if (!g_ascii_isdigit(text[*text == '-' || *text == '+']))
		return false;
	errno = 0;

	int64_t number = strtoll(text, &end, 10);

	if (errno || *end || number == ABSENT)
		return false;
	*value = number;
	return true;
}

/* Returns what follows the number, or NULL if there is none. */
static const char *
parse_leading_real(const char *text, double *value)
{
	size_t decimal = strspn(text, "0123456789+-.eE");
	char *end;

	*value = g_ascii_strtod(text, &end);
	return end > text && end <= text + decimal && isfinite(*value) ? end : NULL;
}

bool
parse_real(const char *text, double *value)
{
	const char *rest = parse_leading_real(text, value);

	return rest && !*rest;
}

bool
parse_duration(const char *text, int64_t bare_unit_ns, int64_t *ns)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = {
		{ "ns", 1 },  { "us", 1e3 },   { "µs", 1e3 },	{ "ms", 1e6 },
		{ "s", 1e9 }, { "min", 60e9 }, { "h", 3600e9 }, { "d", 86400e9 },
	};
	double number;
	const char *unit = parse_leading_real(text, &number);

	if (!unit)
		return false;
	unit += *unit == ' ';
	*ns = *unit ? ABSENT : round_to_integer(number * (double)bare_unit_ns);
	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (g_ascii_strcasecmp(unit, units[i].name) == 0)
			*ns = round_to_integer(number * units[i].ns);
	return *ns != ABSENT;
}

GDateTime *
parse_time(const char *text)
{
	int64_t seconds;

	if (text[0] == '@')
		return parse_integer(text + 1, &seconds) ? g_date_time_new_from_unix_utc(seconds)
							 : NULL;

	g_autoptr(GTimeZone) local = g_time_zone_new_local();
	g_autofree char *with_time =
		g_strconcat(text, strpbrk(text, "T ") ? "" : "T00:00:00", NULL);

	/* nvidia-smi and spreadsheets write slashes. With the year first, they cannot mislead. */
	return g_date_time_new_from_iso8601(g_strdelimit(with_time, "/", '-'), local);
}

char *
format_time(GDateTime *time)
{
	g_autoptr(GDateTime) utc = g_date_time_to_utc(time);

	return utc ? g_date_time_format(utc, "%Y-%m-%dT%H:%M:%SZ") : NULL;
}

int64_t
round_to_integer(double value)
{
	return fabs(value) < 0x1p63 ? llround(value) : ABSENT;
}
