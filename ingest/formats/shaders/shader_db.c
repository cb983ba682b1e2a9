/* What shader-db's `run` prints: "FILE - MESSAGE" for each message of the driver's compiler. */
#include "statistics.h"

#include "framehouse/api_trace.h"

#define RADEONSI_START "Shader Stats: "
#define NOUVEAU_START "type: "
#define COMMON_MARK " shader: "

typedef struct {
	StatisticsReader statistics;
	int64_t ordinal;     /* of the last shader that named no stage, within its file */
	char *numbered_file; /* that file */
} Report;

static bool
put(Report *report, const char *title, const char *number, GError **error)
{
	StatisticsReader *reader = &report->statistics;
	double value;
	int slot = NO_SLOT;

	if (!statistics_slot(reader, title, &slot, error))
		return false;
	if (slot == NO_SLOT)
		return true;
	if (!parse_real(number, &value) || fabs(value) > LARGEST_STATISTIC)
		return input_fail(reader->input, error, "'%s' is no number, as %s should be",
				  number, title);
	shader_set_put(reader->set, (size_t)slot, value);
	return true;
}

/* Ends @text at @mark, and gives what follows that; NULL if it has none. */
static char *
cut_at(char *text, const char *mark)
{
	char *found = strstr(text, mark);

	if (!found)
		return NULL;
	*found = '\0';
	return found + strlen(mark);
}

/* "58 inst", "0:0 spills:fills", "gpr: 8", "Promoted 2 constants" or "compacted 944 to 544 bytes".
 */
static bool
read_item(Report *report, char *item, GError **error)
{
	char *rest;

	if (g_str_has_prefix(item, "Promoted "))
		item += strlen("Promoted ");
	if (g_ascii_strncasecmp(item, "compacted ", strlen("compacted ")) == 0 &&
	    (rest = cut_at(item, " to ")))
		item = rest;
	if (!g_ascii_isdigit(*item))
		return !(rest = cut_at(item, ": ")) || !g_ascii_isdigit(*rest) ||
		       put(report, item, rest, error);

	char *title = cut_at(item, " ");

	if (!title)
		return input_fail(report->statistics.input, error,
				  "'%s' lacks the name of its statistic", item);

	char *second = cut_at(item, ":"), *second_title = second ? cut_at(title, ":") : NULL;

	if (second && !second_title)
		return input_fail(report->statistics.input, error, "%s has two numbers", title);
	return put(report, title, item, error) &&
	       (!second || put(report, second_title, second, error));
}

static bool
read_items(Report *report, char *items, GError **error)
{
	if (g_str_has_suffix(items, "."))
		items[strlen(items) - 1] = '\0';
	for (char *next; items; items = next) {
		next = cut_at(items, ", ");
		if (!read_item(report, items, error))
			return false;
	}
	return true;
}

/* A file that is named after a stored shader, as `export shaders` names them, is that shader. */
static bool
start_shader(Report *report, char *file, const char *stage, GError **error)
{
	char *slash = strrchr(file, '/'), *name = slash ? slash + 1 : file;

	if (strspn(name, "0123456789abcdef") != SHADER_HASH_DIGITS ||
	    name[SHADER_HASH_DIGITS] != '.')
		return statistics_start_shader(&report->statistics, file, stage, "", error);
	name[SHADER_HASH_DIGITS] = '\0';
	if (slash)
		*slash = '\0';
	return statistics_start_shader(&report->statistics, name, stage, slash ? file : "", error);
}

/* "SGPRS: 24 Code Size: 400 (PS, W64)". Older drivers name no stage, so those are numbered. */
static bool
read_radeonsi(Report *report, char *file, char *items, GError **error)
{
	char *stage = cut_at(items, " (");
	g_autofree char *numbered = NULL;

	if (stage) {
		stage[strcspn(stage, ",)")] = '\0';
	} else {
		report->ordinal = same_text(file, report->numbered_file) ? report->ordinal + 1 : 1;
		g_free(report->numbered_file);
		report->numbered_file = g_strdup(file);
		numbered = g_strdup_printf("%" G_GINT64_FORMAT, report->ordinal);
	}
	if (!start_shader(report, file, stage ? stage : numbered, error))
		return false;
	for (char *number; items && (number = cut_at(items, ": "));) {
		char *next = cut_at(number, " ");

		/* Some versions put commas between the last few. */
		number[strcspn(number, ",")] = '\0';
		if (!put(report, items, number, error))
			return false;
		items = next;
	}
	return true;
}

static bool
read_nouveau(Report *report, char *file, char *type, GError **error)
{
	static const char *const stages[] = { "VS", "FS", "GS", "TCS", "TES", "CS" };
	char *items = cut_at(type, ", ");
	int64_t number;

	if (!items || !parse_integer(type, &number) || number < 0 ||
	    number >= (int64_t)G_N_ELEMENTS(stages))
		return input_fail(report->statistics.input, error,
				  "a type from 0 to 5 is expected, and statistics");
	return start_shader(report, file, stages[number], error) &&
	       read_items(report, items, error);
}

/* A file's name may have " - " in it, and a message with statistics does not. */
static bool
read_line(Report *report, char *line, GError **error)
{
	char *dash = g_strrstr(line, " - "), *items;
	size_t shaders = report->statistics.set->shaders->len;

	if (!dash && !g_str_is_ascii(line) && strcasestr(line, "shader"))
		return input_fail(
			report->statistics.input, error,
			"'FILE - MESSAGE' is expected, with a plain hyphen and plain spaces");
	if (!dash)
		return true;
	*dash = '\0';

	char *message = g_strstrip(dash + strlen(" - "));
	bool done = true;

	if (g_str_has_prefix(message, RADEONSI_START))
		done = read_radeonsi(report, line, message + strlen(RADEONSI_START), error);
	else if (g_str_has_prefix(message, NOUVEAU_START))
		done = read_nouveau(report, line, message + strlen(NOUVEAU_START), error);
	else if ((items = cut_at(message, COMMON_MARK)) && g_ascii_isdigit(*items))
		done = start_shader(report, line, message, error) &&
		       read_items(report, items, error);
	return done && (report->statistics.set->shaders->len == shaders ||
			statistics_end_shader(&report->statistics, error));
}

static size_t
known_values(const ShaderSet *set, size_t index)
{
	size_t known = 0;

	for (size_t slot = 0; slot < set->metrics->len; slot++)
		known += isnan(shader_set_value(set, shader_set_at(set, index), slot)) ? 0 : 1;
	return known;
}

/* A last line without its end may be whole. It is cut if it says less than the one before. */
static bool
read_last_line(Report *report, char *line)
{
	ShaderSet *set = report->statistics.set;
	guint before = set->shaders->len, metrics = set->metrics->len;
	bool whole = read_line(report, line, NULL) &&
		     (set->shaders->len == before ||
		      (set->metrics->len == metrics &&
		       known_values(set, before) >= known_values(set, before - 1)));

	if (!whole)
		g_array_set_size(set->shaders, before);
	return whole;
}

static bool
read_lines(Report *report, Reading *reading, GError **error)
{
	const char *cut = NULL;
	Line line;

	while (input_next_line(reading->input, &line)) {
		if (line.ended || !report->statistics.set->shaders->len) {
			if (!read_line(report, line.text, error))
				return false;
		} else if (!read_last_line(report, line.text)) {
			cut = "its last line is cut off";
		}
	}
	return statistics_finish(&report->statistics, reading, "shader-db", cut, error);
}

static bool
read_shader_db(Reading *reading, GError **error)
{
	Report report = { statistics_reader_new(reading->input) };
	bool done = read_lines(&report, reading, error);

	statistics_reader_release(&report.statistics);
	g_free(report.numbered_file);
	return done;
}

static bool
recognise_shader_db(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, " - (\\w+( \\w+)?" COMMON_MARK "\\d[\\d.]* \\w|" RADEONSI_START
				  "|" NOUVEAU_START "\\d, local: )");
}

const Format shader_db_format = { "shader-db report", recognise_shader_db, read_shader_db };
