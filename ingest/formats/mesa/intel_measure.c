/* The table that Mesa's Intel drivers write with INTEL_MEASURE. A row is a work item. */
#include "intel_measure.h"

#include "../monitors/log.h"
#include "held_work.h"

/* "0x" and 32 bits. What is longer is an address. */
#define LONGEST_HASH 10

static const char *const stages[] = { "vs", "tcs", "tes", "gs", "fs", "cs", "ms", "ts" };

static const char *const modes[] = {
	[GRAIN_DRAW] = "intel-measure",
	[GRAIN_SHADER] = "intel-measure+by-shader",
	[GRAIN_COARSE] = "intel-measure+merged",
};

typedef struct {
	int start, end, frame, batch, pass, events, type, fs, cs, idle, time;
	int stages[G_N_ELEMENTS(stages)];
} Columns;

typedef struct {
	Sheet *sheet;
	Capture *capture;
	Spool *held;
	Columns columns;
	IntelClock clock;
	IntelGrain grain;
	bool has_addresses; /* in place of hashes */
	bool was_resaved;   /* its numbers have lost their three decimals */

	/* The end of the file decides these. */
	double ticks_per_second;
	bool has_frames, merges_shaders;
} Measure;

static bool
is_header(const Sheet *sheet)
{
	return sheet_has(sheet, "draw_start") && sheet_has(sheet, "event_count");
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, "draw[ _]?start") && sheet_recognise(head, is_header);
}

static bool
find_columns(const Sheet *sheet, Columns *columns, GError **error)
{
	static const char *const needed[] = { "time_us", "draw_end", "frame", "batch", "type" };

	if (!sheet_has(sheet, "draw_end") && !sheet_has(sheet, "time_us"))
		return input_fail(
			sheet->input, error,
			"the table has no GPU times; capture without INTEL_MEASURE's option 'cpu'");
	for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
		if (!sheet_has(sheet, needed[i]))
			return input_fail(sheet->input, error, "the header has no column '%s'",
					  needed[i]);
	*columns = (Columns){
		.start = sheet_column(sheet, "draw_start"),
		.end = sheet_column(sheet, "draw_end"),
		.frame = sheet_column(sheet, "frame"),
		.batch = sheet_column(sheet, "batch"),
		.pass = sheet_either_column(sheet, "renderpass", "framebuffer"),
		.events = sheet_column(sheet, "event_count"),
		.type = sheet_column(sheet, "type"),
		.fs = sheet_column(sheet, "fs"),
		.cs = sheet_column(sheet, "cs"),
		.idle = sheet_column(sheet, "idle_us"),
		.time = sheet_column(sheet, "time_us"),
	};
	for (size_t i = 0; i < G_N_ELEMENTS(stages); i++)
		columns->stages[i] = sheet_column(sheet, stages[i]);
	return true;
}

static bool
is_hexadecimal(const char *text)
{
	if (g_ascii_strncasecmp(text, "0x", 2) != 0)
		return false;
	for (text += 2; g_ascii_isxdigit(*text); text++)
		continue;
	return !*text;
}

static bool
read_shaders(Measure *measure, IntelRow *row, GError **error)
{
	const Sheet *sheet = measure->sheet;

	for (size_t i = 0; i < G_N_ELEMENTS(stages); i++) {
		const char *hash = sheet_text(sheet, measure->columns.stages[i]);

		if (is_no_shader(hash))
			continue;
		if (!is_hexadecimal(hash))
			return input_fail(sheet->input, error,
					  "'%.40s' in column '%s' is not a shader's hash", hash,
					  stages[i]);
		measure->has_addresses |= strlen(hash) > LONGEST_HASH;
		row->shaders = row->shaders * 31 + g_str_hash(hash);
	}
	row->is_compute = !is_no_shader(sheet_text(sheet, measure->columns.cs));
	return true;
}

static bool
read_microseconds(Sheet *sheet, int column, double *ns, GError **error)
{
	if (!sheet_number(sheet, column, ns, error))
		return false;
	*ns = round(*ns * MICROSECONDS);
	return true;
}

static bool
check_width(const Sheet *sheet, GError **error)
{
	int width = sheet_filled_width(sheet);

	return width == sheet_columns(sheet) ||
	       input_fail(
		       sheet->input, error,
		       "the row has %d cell%s and the header %d; processes that share a file overwrite each other's rows, and decimal commas part cells",
		       width, plural(width), sheet_columns(sheet));
}

static bool
read_row(Measure *measure, IntelRow *row, GError **error)
{
	Sheet *sheet = measure->sheet;
	const Columns *columns = &measure->columns;

	*row = (IntelRow){ .pass = g_str_hash(sheet_text(sheet, columns->pass)) };
	if (!check_width(sheet, error) || !read_count(sheet, columns->start, &row->start, error) ||
	    !read_count(sheet, columns->end, &row->end, error) ||
	    !read_count(sheet, columns->frame, &row->frame, error) ||
	    !read_count(sheet, columns->batch, &row->batch, error) ||
	    !read_count(sheet, columns->events, &row->events, error) ||
	    !read_microseconds(sheet, columns->idle, &row->idle_ns, error) ||
	    !read_microseconds(sheet, columns->time, &row->time_ns, error))
		return false;
	if (!*sheet_text(sheet, columns->type))
		return input_fail(sheet->input, error, "the row has no type");
	return read_shaders(measure, row, error);
}

static void
hold_row(Measure *measure, const IntelRow *row)
{
	const Columns *columns = &measure->columns;
	const char *shader =
		sheet_text(measure->sheet, row->is_compute ? columns->cs : columns->fs);
	const HeldItem work = {
		.item = {
			.kind = sheet_text(measure->sheet, columns->type),
			.shader = is_no_shader(shader) ? NULL : shader,
			.frame = row->frame,
			.start_ns = intel_clock_add(&measure->clock, row), /* in ticks, for now */
			.duration_ns = round_to_integer(row->time_ns),
		},
		.merged = row->events > 1,
	};

	intel_grain_add(&measure->grain, row, work.item.start_ns);
	hold_work(measure->held, &work);
}

static bool
has_three_decimals(const Measure *measure)
{
	const char *time = sheet_text(measure->sheet, measure->columns.time);
	size_t length = strlen(time);

	return length > 4 && (time[length - 4] == '.' || time[length - 4] == ',');
}

/* An editor may leave the last line end out, and then only a short number shows a cut. */
static bool
is_cut_row(const Measure *measure)
{
	const Sheet *sheet = measure->sheet;

	if (sheet->ended)
		return false;
	return input_was_cut(sheet->input) || sheet_filled_width(sheet) < sheet_columns(sheet) ||
	       !(has_three_decimals(measure) || measure->was_resaved);
}

static void
take_message(Measure *measure)
{
	g_autofree char *text = sheet_row_text(measure->sheet);

	if (g_str_has_prefix(text, "WARNING:") && strstr(text, "INTEL_MEASURE"))
		note_message(measure->capture, measure->sheet->input, text);
	else
		note_other_line(measure->capture, measure->sheet->input, text);
}

static bool
read_rows(Measure *measure, GError **error)
{
	Sheet *sheet = measure->sheet;
	IntelRow row;

	while (sheet_next_row(sheet)) {
		if (is_message_row(sheet)) {
			take_message(measure);
		} else if (is_cut_row(measure)) {
			note_cut(measure->capture, sheet->input);
		} else {
			if (!read_row(measure, &row, error))
				return false;
			measure->was_resaved |= !has_three_decimals(measure);
			hold_row(measure, &row);
		}
	}
	return sheet_check(sheet, error);
}

static void
conclude(Measure *measure)
{
	Capture *capture = measure->capture;
	Grain grain = intel_grain(&measure->grain);

	measure->ticks_per_second = intel_clock_rate(&measure->clock);
	measure->has_frames = intel_grain_has_frames(&measure->grain, capture);
	measure->merges_shaders = grain == GRAIN_COARSE;
	capture->mode = intern(modes[grain]);
	capture->has_startup = measure->has_frames && measure->grain.first_frame == 0;
	if (measure->merges_shaders)
		capture_diagnose(
			capture, "merged_events", measure->grain.merged_rows,
			"rows cover several events, so they have the kind of the first and no shader; INTEL_MEASURE=draw tells them apart");
}

static int64_t
ticks_to_ns(const Measure *measure, int64_t ticks)
{
	if (measure->ticks_per_second <= 0)
		return 0;

	/* Rounded down, as the lengths are, so that rows which touch do not overlap. */
	long double ns = (long double)ticks * NS_PER_SECOND / measure->ticks_per_second;

	return fabsl(ns) < LARGEST_COUNT ? (int64_t)ns : ABSENT;
}

static void
revise(HeldItem *work, void *data)
{
	const Measure *measure = data;
	WorkItem *item = &work->item;

	item->start_ns = ticks_to_ns(measure, item->start_ns);
	item->frame = measure->has_frames ? item->frame - measure->grain.first_frame : ABSENT;
	if (measure->has_addresses || (work->merged && measure->merges_shaders))
		item->shader = NULL;
}

static bool
read_measure(Reading *reading, GError **error)
{
	g_autoptr(Sheet) sheet = sheet_open(reading->input, is_header, error);
	g_autoptr(Capture) capture = capture_new("intel-measure", RANK_PROFILE, modes[GRAIN_DRAW]);
	g_autoptr(Spool) held = spool_new();
	Measure measure = { sheet, capture, held };

	if (!sheet || !find_columns(sheet, &measure.columns, error))
		return false;
	/* The column went before the hashes came. */
	measure.has_addresses = sheet_has(sheet, "framebuffer");
	if (!read_rows(&measure, error))
		return false;
	conclude(&measure);
	return release_work(held, revise, &measure, g_steal_pointer(&capture), reading, error);
}

const Format intel_measure_format = { "table of INTEL_MEASURE", recognise, read_measure };
