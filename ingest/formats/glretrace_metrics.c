/*
 * glretrace's metric tables: one of frames, one of calls and one of draws, each optional. A draw is
 * in both of the last two, so their rows wait in spools and are joined at the end.
 */
#include "glretrace.h"

typedef struct {
	int field; /* a CallField, or -1 for a counter */
	CounterSummary *counter;
} MetricColumn;

struct MetricTables {
	Capture *capture;
	GArray *columns; /* MetricColumn, of the table being read */
	bool of_frames, lost_tabs;
	int64_t frame;

	Spool *frame_rows;	 /* Call, with a frame's metrics in its fields */
	CallFields frame_fields; /* those that are more than a zero in some row */
	Spool *call_rows[2];
	size_t call_tables;
	bool only_draws, looped;
	int64_t last_call_no, frame_ends;
	GPtrArray *counters; /* CounterSummary */
};

/* The ids of these differ between releases, so only their names can be trusted. */
static const char *const known_names[CALL_FIELDS] = {
	[CALL_NO] = "call no",
	[CALL_PROGRAM] = "program",
	[CALL_FUNCTION] = "name",
	[CALL_CPU_START] = "CPU Start",
	[CALL_CPU] = "CPU Duration",
	[CALL_GPU_START] = "GPU Start",
	[CALL_GPU] = "GPU Duration",
	[CALL_PIXELS] = "Pixels Drawn",
	[CALL_VSIZE_START] = "VSIZE Start",
	[CALL_VSIZE_CHANGE] = "VSIZE Duration",
	[CALL_RSS_START] = "RSS Start",
	[CALL_RSS_CHANGE] = "RSS Duration",
};

MetricTables *
metric_tables_new(Capture *capture)
{
	MetricTables *tables = g_new0(MetricTables, 1);

	tables->capture = capture;
	tables->columns = g_array_new(FALSE, FALSE, sizeof(MetricColumn));
	tables->frame_rows = spool_new();
	tables->counters = g_ptr_array_new_with_free_func(g_free);
	tables->only_draws = true;
	return tables;
}

void
metric_tables_free(MetricTables *tables)
{
	if (!tables)
		return;
	g_array_unref(tables->columns);
	spool_free(tables->frame_rows);
	spool_free(tables->call_rows[0]);
	spool_free(tables->call_rows[1]);
	g_ptr_array_unref(tables->counters);
	g_free(tables);
}

static CounterSummary *
counter_named(MetricTables *tables, const char *name, bool of_frames)
{
	CounterSummary counter = { intern(name), of_frames ? "frame" : "call", .min = INFINITY,
				   .max = -INFINITY };

	for (size_t i = 0; i < tables->counters->len; i++) {
		CounterSummary *known = tables->counters->pdata[i];

		if (known->metric == counter.metric && same_text(known->scope, counter.scope))
			return known;
	}
	g_ptr_array_add(tables->counters, g_memdup2(&counter, sizeof(counter)));
	return tables->counters->pdata[tables->counters->len - 1];
}

static void
add_reading(MetricTables *tables, CounterSummary *counter, int64_t frame, int64_t call_no,
	    double value)
{
	capture_add(tables->capture, &counter_records,
		    &(Counter){ frame, call_no, counter->metric, value });
	counter->readings++;
	counter->total += value;
	counter->min = MIN(counter->min, value);
	counter->max = MAX(counter->max, value);
}

static int
field_named(const char *name)
{
	for (int field = CALL_NO; field < CALL_FIELDS; field++)
		if (g_ascii_strcasecmp(name, known_names[field]) == 0)
			return field;
	return -1;
}

/* The length of the first name in @text, where spaces are both between and in the names. */
static size_t
spaced_name_length(const char *text)
{
	const char *wide_space = strstr(text, "  ");

	for (int field = CALL_NO; field < CALL_FIELDS; field++) {
		size_t length = strlen(known_names[field]);

		if (g_ascii_strncasecmp(text, known_names[field], length) == 0 &&
		    (text[length] == ' ' || !text[length]))
			return length;
	}
	return wide_space ? (size_t)(wide_space - text) : strlen(text);
}

/* A terminal, an editor or a web page turns tabs into one or more spaces. */
static void
restore_tabs(char *header)
{
	for (char *at = header + strcspn(header, " "); *at; at += spaced_name_length(at)) {
		size_t spaces = strspn(at, " ");

		memset(at, '\t', spaces);
		at += spaces;
	}
}

bool
metric_tables_start(MetricTables *tables, Input *input, char *header, GError **error)
{
	const CallFields identity =
		CALL_BIT(CALL_NO) | CALL_BIT(CALL_PROGRAM) | CALL_BIT(CALL_FUNCTION);
	char *names[MAX_PROFILE_COLUMNS + 1];
	CallFields seen = 0;

	tables->lost_tabs = !strchr(header, '\t');
	if (tables->lost_tabs)
		restore_tabs(header);

	size_t count = split_words(header, "\t", names, MAX_PROFILE_COLUMNS);

	if (count > MAX_PROFILE_COLUMNS)
		return input_fail(input, error, "more than %d columns, which is the limit",
				  MAX_PROFILE_COLUMNS);
	for (size_t i = 1; i < count; i++)
		if (field_named(g_strstrip(names[i])) >= 0)
			seen |= CALL_BIT(field_named(names[i]));
	tables->of_frames = !(seen & identity);
	if (!tables->of_frames && (seen & identity) != identity)
		return input_fail(
			input, error,
			"a table of calls needs the columns 'call no', 'program' and 'name'");
	if (tables->call_tables == 2 ||
	    (tables->of_frames && (spool_size(tables->frame_rows) || tables->call_tables)))
		return input_fail(
			input, error,
			"a table follows the last that one replay writes, with no 'Rendered' line between");
	g_array_set_size(tables->columns, 0);
	for (size_t i = 1; i < count; i++) {
		MetricColumn column = { field_named(names[i]), NULL };

		if (column.field < 0)
			column.counter = counter_named(tables, names[i], tables->of_frames);
		g_array_append_val(tables->columns, column);
	}
	if (!tables->of_frames)
		tables->call_rows[tables->call_tables++] = spool_new();
	tables->frame = 0;
	tables->last_call_no = -1;
	return true;
}

static bool
parse_metric(MetricTables *tables, Input *input, const MetricColumn *column, const char *text,
	     Call *row, GError **error)
{
	double value;

	if (same_text(text, "-"))
		return true;
	if (g_str_has_prefix(text, "#ERR")) {
		capture_diagnose(tables->capture, "counter_error", 1,
				 "glretrace could not read some metrics (%s)", text);
		return true;
	}
	if (!column->counter && parse_integer(text, &row->field[column->field]))
		return true;
	if (!parse_real(text, &value))
		return input_fail(input, error, "'%s' is not a number", text);
	if (column->counter)
		add_reading(tables, column->counter, tables->frame,
			    tables->of_frames ? ABSENT : row->field[CALL_NO], value);
	else if ((row->field[column->field] = round_to_integer(value)) == ABSENT)
		return input_fail(input, error, "'%s' is too large", text);
	return true;
}

static bool
parse_cells(MetricTables *tables, Input *input, char *const *cells, Call *row, GError **error)
{
	const MetricColumn *columns = &g_array_index(tables->columns, MetricColumn, 0);

	/* A counter's reading needs the call's number, wherever its column is. */
	for (size_t i = 0; i < tables->columns->len; i++)
		if (!columns[i].counter && columns[i].field < CALL_FIRST_MEASURED &&
		    !parse_call_identity(input, capture_call_writer(tables->capture),
					 (CallField)columns[i].field, cells[i], row, error))
			return false;
	for (size_t i = 0; i < tables->columns->len; i++)
		if ((columns[i].counter || columns[i].field >= CALL_FIRST_MEASURED) &&
		    !parse_metric(tables, input, &columns[i], cells[i], row, error))
			return false;
	return true;
}

static bool
check_room_for_frame(const MetricTables *tables, const Input *input, GError **error)
{
	return tables->frame < MAX_FRAMES ||
	       input_fail(input, error, "more than %d frames, which is the limit", MAX_FRAMES);
}

static void
keep_frame_row(MetricTables *tables, const Call *row)
{
	for (CallField field = CALL_FIRST_MEASURED; field < CALL_FIELDS; field++)
		if (row->field[field] != 0 && row->field[field] != ABSENT)
			tables->frame_fields |= CALL_BIT(field);
	spool_write(tables->frame_rows, row, sizeof(*row));
	tables->frame++;
}

bool
metric_tables_add_row(MetricTables *tables, Input *input, char *text, GError **error)
{
	char *cells[MAX_PROFILE_COLUMNS + 1];
	size_t count = split_words(text, " \t", cells, MAX_PROFILE_COLUMNS);
	Call row = call_blank();

	if (g_ascii_strcasecmp(cells[0], tables->of_frames ? "frame" : "call") != 0)
		return input_fail(input, error, "a row of a table of %s starts with '%s'",
				  tables->of_frames ? "frames" : "calls", cells[0]);
	if (count != tables->columns->len + 1)
		return input_fail(input, error, "the row has %zu columns, and the header %u%s",
				  count - 1, tables->columns->len,
				  tables->lost_tabs
					  ? "; put a tab or two spaces between the header's names"
					  : "");
	if (!check_room_for_frame(tables, input, error))
		return false;
	row.field[CALL_FRAME] = tables->frame;
	if (!parse_cells(tables, input, cells + 1, &row, error))
		return false;
	if (tables->of_frames) {
		keep_frame_row(tables, &row);
		return true;
	}
	tables->only_draws =
		tables->only_draws && is_draw(call_writer_function_name(tables->capture->calls,
									row.field[CALL_FUNCTION]));
	tables->looped |= row.field[CALL_NO] <= tables->last_call_no;
	tables->last_call_no = row.field[CALL_NO];
	spool_write(tables->call_rows[tables->call_tables - 1], &row, sizeof(row));
	return true;
}

bool
metric_tables_end_frame(MetricTables *tables, Input *input, GError **error)
{
	if (tables->of_frames)
		return true;
	if (!check_room_for_frame(tables, input, error))
		return false;
	tables->frame++;
	tables->frame_ends = MAX(tables->frame_ends, tables->frame);
	return true;
}

/* Leaves the frame ABSENT after the last row. */
static bool
next_row(Spool *rows, Call *row, GError **error)
{
	*row = (Call){ .field[CALL_FRAME] = ABSENT };
	return !rows || spool_at_end(rows) || spool_read(rows, row, sizeof(*row), error);
}

static bool
join_calls_and_draws(MetricTables *tables, GError **error)
{
	Spool *calls = tables->call_rows[0], *draws = tables->call_rows[1];
	Call call, draw;

	if (!spool_rewind(calls, error) || (draws && !spool_rewind(draws, error)) ||
	    !next_row(draws, &draw, error))
		return false;
	while (!spool_at_end(calls)) {
		if (!next_row(calls, &call, error))
			return false;
		if (call.field[CALL_FRAME] == draw.field[CALL_FRAME] &&
		    call.field[CALL_NO] == draw.field[CALL_NO]) {
			for (CallField field = CALL_FIRST_MEASURED; field < CALL_FIELDS; field++)
				if (call.field[field] == ABSENT)
					call.field[field] = draw.field[field];
			if (!next_row(draws, &draw, error))
				return false;
		}
		call_writer_add(tables->capture->calls, &call);
	}
	return draw.field[CALL_FRAME] == ABSENT ||
	       fail(error, ERROR_INPUT, "draw %lld is missing from the table of calls",
		    (long long)draw.field[CALL_NO]);
}

/* A column of nothing but zeros was not measured. After the last row, nothing is. */
static bool
next_frame_row(MetricTables *tables, Call *row, GError **error)
{
	if (!next_row(tables->frame_rows, row, error))
		return false;
	for (CallField field = CALL_FIRST_MEASURED; field < CALL_FIELDS; field++)
		if (row->field[CALL_FRAME] == ABSENT || !(tables->frame_fields & CALL_BIT(field)))
			row->field[field] = ABSENT;
	return true;
}

static void
report_frame(MetricTables *tables, const Call *row, int64_t next_start_ns, Frame *frame)
{
	static const CallField without_column[] = { CALL_GPU_START, CALL_VSIZE_START,
						    CALL_VSIZE_CHANGE, CALL_RSS_START,
						    CALL_RSS_CHANGE };

	frame->start_ns = row->field[CALL_CPU_START];
	frame->cpu_ns = row->field[CALL_CPU];
	frame->gpu_ns = row->field[CALL_GPU];
	frame->pixels = row->field[CALL_PIXELS];
	if (frame->start_ns >= 0 && next_start_ns >= 0)
		frame->duration_ns = next_start_ns - frame->start_ns;
	for (size_t i = 0; i < G_N_ELEMENTS(without_column); i++)
		if (row->field[without_column[i]] != ABSENT)
			add_reading(tables,
				    counter_named(tables, known_names[without_column[i]], true),
				    frame->frame, ABSENT, (double)row->field[without_column[i]]);
}

/* The table of frames has one row more than were rendered: what followed the last swap. */
static bool
add_frames(MetricTables *tables, int64_t rendered, GError **error)
{
	int64_t rows = (int64_t)(spool_size(tables->frame_rows) / sizeof(Call));
	Call next;

	if (!spool_rewind(tables->frame_rows, error) || !next_frame_row(tables, &next, error))
		return false;
	for (int64_t number = 0; number < MAX(rows, tables->frame_ends); number++) {
		Frame frame = frame_blank(number);
		const Call row = next;

		if (!next_frame_row(tables, &next, error))
			return false;
		frame.partial = number == rows - 1 && number >= tables->frame_ends &&
				(rendered == ABSENT || number >= rendered);
		report_frame(tables, &row, next.field[CALL_CPU_START], &frame);
		capture_add_frame(tables->capture, &frame);
	}
	return true;
}

/* A mean makes sense for counts and for ratios alike; a clock's has none. */
static void
summarise_counters(MetricTables *tables)
{
	for (size_t i = 0; i < tables->counters->len; i++) {
		CounterSummary *counter = tables->counters->pdata[i];

		if (!counter->readings || !isfinite(counter->total))
			continue;
		counter->mean = counter->total / (double)counter->readings;
		capture_add(tables->capture, &counter_summary_records, counter);
		if (counter->metric != intern(known_names[CALL_GPU_START]))
			capture_measure(tables->capture,
					intern_printf("counter.%s.%s", counter->scope,
						      snake_case_name(counter->metric)),
					counter->mean);
	}
}

bool
metric_tables_finish(MetricTables *tables, int64_t frames, GError **error)
{
	if (!add_frames(tables, frames, error))
		return false;
	summarise_counters(tables);
	return !tables->call_tables || join_calls_and_draws(tables, error);
}

const char *
metric_tables_mode(const MetricTables *tables)
{
	bool calls = tables->call_tables == 2 || (tables->call_tables == 1 && !tables->only_draws);
	bool draws = tables->call_tables > (size_t)calls;

	const char *mode = intern_printf("%s%s%s", spool_size(tables->frame_rows) ? "+pframes" : "",
					 calls ? "+pcalls" : "", draws ? "+pdrawcalls" : "");

	return *mode ? mode + 1 : "pframes";
}

bool
metric_tables_looped(const MetricTables *tables)
{
	return tables->looped;
}
