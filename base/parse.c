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

typedef struct {
	const char *name;
	double size;
} Unit;

/* NAN unless it is a number, alone or with one of @units, which end with a NULL name. */
static double
quantity_of(const char *text, const Unit *units, double bare_unit)
{
	double number;
	const char *unit = parse_leading_real(text, &number);

	if (!unit)
		return NAN;
	unit += *unit == ' ';
	if (!*unit)
		return number * bare_unit;
	for (; units->name; units++)
		if (g_ascii_strcasecmp(unit, units->name) == 0)
			return number * units->size;
	return NAN;
}

bool
parse_duration(const char *text, int64_t bare_unit_ns, int64_t *ns)
{
	static const Unit units[] = {
		{ "ns", 1 },	 { "us", 1e3 },	  { "µs", 1e3 },    { "ms", 1e6 }, { "s", 1e9 },
		{ "min", 60e9 }, { "h", 3600e9 }, { "d", 86400e9 }, { 0 },
	};

	*ns = round_to_integer(quantity_of(text, units, (double)bare_unit_ns));
	return *ns != ABSENT;
}

bool
parse_size(const char *text, double bare_unit_bytes, double *bytes)
{
	static const Unit units[] = {
		{ "B", 1 },	    { "k", 1e3 },	{ "kB", 1e3 }, { "M", 1e6 },
		{ "MB", 1e6 },	    { "G", 1e9 },	{ "GB", 1e9 }, { "KiB", 1 << 10 },
		{ "MiB", 1 << 20 }, { "GiB", 1 << 30 }, { 0 },
	};

	*bytes = quantity_of(text, units, bare_unit_bytes);
	return *bytes >= 0;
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
