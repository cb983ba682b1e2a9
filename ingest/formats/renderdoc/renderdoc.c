/*
 * The table of framehouse-renderdoc (collect/device/time_draws.py): a row for each draw or dispatch
 * of one frame. RenderDoc gives how long each took but not when, so they are laid end to end.
 */
#include "../sheet.h"

#include "framehouse/work_writer.h"

#include <inttypes.h>

#define TIME_TITLE "median_gpu_ns"
#define SHADER_PATTERN "^0x[0-9a-f]{16}$"

typedef struct {
	Sheet *sheet;
	Capture *capture;
	int event, kind, markers, shader, time; /* columns */
	int64_t rows, timed_rows;
	int64_t last_event, end_ns;
} Draws;

static bool
is_header(const Sheet *sheet)
{
	return sheet_has(sheet, "event_id") && sheet_has(sheet, TIME_TITLE);
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return sheet_recognise(head, is_header);
}

static bool
find_column(const Sheet *sheet, const char *title, int *column, GError **error)
{
	*column = sheet_column(sheet, title);
	return *column != NO_COLUMN ||
	       input_fail(sheet->input, error, "the header has no column '%s'", title);
}

static bool
find_columns(Draws *draws, GError **error)
{
	const Sheet *sheet = draws->sheet;

	return find_column(sheet, "event_id", &draws->event, error) &&
	       find_column(sheet, "kind", &draws->kind, error) &&
	       find_column(sheet, "markers", &draws->markers, error) &&
	       find_column(sheet, "shader", &draws->shader, error) &&
	       find_column(sheet, TIME_TITLE, &draws->time, error);
}

/* A copy of what the line "# KEY: WORD" above the table says, or NULL. */
static char *
find_note(const Sheet *sheet, const char *key)
{
	g_autofree char *pattern = g_strdup_printf("\\b%s: ([\\w.]+)", key);

	for (size_t i = 0; i < sheet->notes->len; i++) {
		g_autoptr(GMatchInfo) match = NULL;

		if (g_regex_match(fixed_regex(pattern), sheet->notes->pdata[i], 0, &match))
			return g_match_info_fetch(match, 1);
	}
	return NULL;
}

/* Two tables in one file would otherwise pass for one frame of twice the length. */
static bool
check_order(Draws *draws, GError **error)
{
	double event;

	if (!sheet_number(draws->sheet, draws->event, &event, error))
		return false;
	if (round_to_integer(event) <= draws->last_event)
		return input_fail(draws->sheet->input, error,
				  "an event_id above %" PRId64
				  " is expected; a file holds one frame, in order",
				  draws->last_event);
	draws->last_event = round_to_integer(event);
	return true;
}

static const char *
text_or_null(Texts *texts, const Sheet *sheet, int column)
{
	const char *text = sheet_text(sheet, column);

	return *text ? texts_keep(texts, text) : NULL;
}

static bool
add_item(Draws *draws, int64_t duration_ns, GError **error)
{
	const Sheet *sheet = draws->sheet;
	g_auto(Texts) texts = { 0 };
	WorkItem item = { .queue = "",
			  .kind = text_or_null(&texts, sheet, draws->kind),
			  .label = text_or_null(&texts, sheet, draws->markers),
			  .shader = text_or_null(&texts, sheet, draws->shader),
			  .start_ns = draws->end_ns,
			  .duration_ns = duration_ns };

	if (!item.kind)
		return input_fail(sheet->input, error, "the row has no kind");
	if (item.shader && !g_regex_match(fixed_regex(SHADER_PATTERN), item.shader, 0, NULL))
		return input_fail(sheet->input, error,
				  "'%.40s' is no shader's hash, which is 0x and 16 digits",
				  item.shader);
	/* An item of no length would lie within the next, if that started with it. */
	if (is_possible_time(duration_ns, LONGEST_CALL_NS))
		draws->end_ns += MAX(duration_ns, 1);
	draws->timed_rows++;
	capture_add_work(draws->capture, &item);
	return true;
}

static bool
read_row(Draws *draws, GError **error)
{
	double ns;

	if (!sheet_check_width(draws->sheet, error) || !check_order(draws, error) ||
	    !sheet_number(draws->sheet, draws->time, &ns, error))
		return false;
	draws->rows++;
	if (!isnan(ns))
		return add_item(draws, round_to_integer(ns), error);
	capture_diagnose(draws->capture, "untimed_work", 1,
			 "RenderDoc gave no time for event %" PRId64, draws->last_event);
	return true;
}

static void
judge_completeness(const Draws *draws, bool ends_in_a_row)
{
	g_autofree char *note = find_note(draws->sheet, "rows");
	int64_t announced;

	if (note && parse_integer(note, &announced) && draws->rows < announced)
		capture_degrade(draws->capture, STATUS_INCOMPLETE,
				"it stops after %" PRId64 " of %" PRId64 " rows", draws->rows,
				announced);
	if (ends_in_a_row)
		capture_degrade(draws->capture, STATUS_INCOMPLETE, "its last row is cut off");
	if (!draws->timed_rows)
		capture_degrade(draws->capture, STATUS_FAILED, "no draw or dispatch was timed");
}

static bool
read_draws(Reading *reading, GError **error)
{
	g_autoptr(Sheet) sheet = sheet_open(reading->input, is_header, error);
	g_autoptr(Capture) capture = capture_new("renderdoc", RANK_PROFILE, "renderdoc");
	Draws draws = { sheet, capture };
	bool ends_in_a_row = false;

	if (!sheet || !find_columns(&draws, error))
		return false;

	g_autofree char *version = find_note(sheet, "renderdoc_version");

	tags_set(&capture->tags, "renderdoc_version", version);
	while (!capture->error && sheet_next_row(sheet)) {
		/* The time comes last, and one that has lost digits looks like any other. */
		ends_in_a_row = !sheet->ended;
		if (!ends_in_a_row && !read_row(&draws, error))
			return false;
	}
	judge_completeness(&draws, ends_in_a_row);
	return sheet_check(sheet, error) && reading_add(reading, g_steal_pointer(&capture), error);
}

const Format renderdoc_format = { "table of RenderDoc's times", recognise, read_draws };
