/* u_trace's CSV. An event's arguments follow its row as further cells, which have no titles. */
#include "u_trace.h"

#define CONTEXT "ctx="

typedef struct {
	int64_t frame, batch, context;
} BatchName;

typedef struct {
	UTrace *trace;
	Sheet *sheet;
	int frame, batch, time, event; /* columns */
	BatchName current;
	int64_t highest_frame;
	GString *arguments;
} Rows;

static bool
is_header(const Sheet *sheet)
{
	return sheet_has(sheet, "frame") && sheet_has(sheet, "batch") &&
	       sheet_has(sheet, "time_ns") && sheet_has(sheet, "event");
}

static bool
recognise(const char *head)
{
	return head_matches(head, "time[ _]?ns") && sheet_recognise(head, is_header);
}

/* Few cells get past the first letter, which spares the others a call. */
static bool
has_key(const char *cell, const char *key)
{
	return *cell == *key && g_str_has_prefix(cell, key);
}

/* A label was parted at its commas, like the arguments. */
static void
read_label(Rows *rows, int first, int end, UTraceEvent *event)
{
	g_string_truncate(rows->arguments, 0);
	for (int column = first; column < end; column++) {
		g_string_append(rows->arguments, rows->sheet->cells[column]);
		g_string_append(rows->arguments, ", ");
	}
	u_trace_event_arguments(event, rows->arguments->str);
}

static void
read_arguments(Rows *rows, UTraceEvent *event)
{
	char *const *cells = rows->sheet->cells;
	int end = sheet_filled_width(rows->sheet);

	if (has_key(cells[end - 1], CONTEXT))
		scan_count(cells[--end] + strlen(CONTEXT), &event->context);
	for (int column = rows->event + 1; column < end; column++) {
		if (has_key(cells[column], "str=")) {
			read_label(rows, column, end, event);
			return;
		}
		u_trace_event_arguments(event, cells[column]);
	}
}

/* A context that comes back after another's batch has stated its frame already. */
static bool
enter_batch(Rows *rows, BatchName batch, GError **error)
{
	bool starts_frame = batch.batch == 0 || batch.frame > rows->highest_frame;

	if (memcmp(&batch, &rows->current, sizeof(batch)) == 0)
		return true;
	u_trace_end_batch(rows->trace);
	rows->current = batch;
	rows->highest_frame = MAX(rows->highest_frame, batch.frame);
	return !starts_frame || u_trace_mark_frame(rows->trace, batch.frame, batch.context, error);
}

static bool
read_row(Rows *rows, GError **error)
{
	const Sheet *sheet = rows->sheet;
	UTraceEvent event;
	BatchName batch;

	if (!read_count(sheet, rows->frame, &batch.frame, error) ||
	    !read_count(sheet, rows->batch, &batch.batch, error) ||
	    !read_count(sheet, rows->time, &event.time_ns, error))
		return false;
	u_trace_event_clear(&event);
	read_arguments(rows, &event);
	event.name = sheet_text(sheet, rows->event);
	batch.context = event.context;
	return enter_batch(rows, batch, error) && u_trace_add_event(rows->trace, &event, error);
}

/* An editor may leave the last line end out. The row is whole if it closes its batch. */
static void
read_unended_row(Rows *rows)
{
	UTrace *trace = rows->trace;

	trace->is_cut = trace->open_in_batch > 1 || !read_row(rows, NULL);
}

static bool
read_rows(Rows *rows, GError **error)
{
	UTrace *trace = rows->trace;

	while (sheet_next_row(rows->sheet)) {
		if (is_message_row(rows->sheet)) {
			g_autofree char *text = sheet_row_text(rows->sheet);

			note_other_line(trace->capture, trace->input, text);
		} else if (!rows->sheet->ended) {
			read_unended_row(rows);
		} else if (!read_row(rows, error)) {
			return false;
		}
	}
	trace->is_cut |= trace->open_in_batch > 0;
	return sheet_check(rows->sheet, error);
}

static bool
read_csv(UTrace *trace, GError **error)
{
	g_autoptr(Sheet) sheet = sheet_open(trace->input, is_header, error);
	g_autoptr(GString) arguments = g_string_new(NULL);

	if (!sheet)
		return false;

	Rows rows = {
		.trace = trace,
		.sheet = sheet,
		.frame = sheet_column(sheet, "frame"),
		.batch = sheet_column(sheet, "batch"),
		.time = sheet_column(sheet, "time_ns"),
		.event = sheet_column(sheet, "event"),
		.current.frame = ABSENT,
		.highest_frame = ABSENT,
		.arguments = arguments,
	};

	return read_rows(&rows, error);
}

const UTraceForm u_trace_csv = { recognise, read_csv };
