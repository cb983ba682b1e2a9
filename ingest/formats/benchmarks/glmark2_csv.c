/*
 * glmark2's --results-file as CSV. No row names the columns: the first describes the execution, and
 * its command line says which figures the others have between the scene and its status.
 */
#include "../sheet.h"
#include "lines.h"
#include "scenes.h"

/* The words of --results that ask for each figure. */
static const char *const asked_by[FIGURE_COUNT] = {
	[FIGURE_FPS] = "fps",	    [FIGURE_FRAME_TIME] = "fps|cpu",
	[FIGURE_USER_TIME] = "cpu", [FIGURE_SYSTEM_TIME] = "cpu",
	[FIGURE_CPU_BUSY] = "cpu",  [FIGURE_SHADER_TIME] = "shader",
};

static bool
describes_execution(const char *executable, int cells)
{
	return cells > DETAIL_GL_VERSION && cells <= DETAIL_SURFACE_SIZE + 1 &&
	       head_matches(executable, "\\Aglmark2(-[\\w-]+)?\\z");
}

static bool
is_first_row(const Sheet *sheet)
{
	return describes_execution(sheet_title(sheet, DETAIL_EXECUTABLE), sheet_columns(sheet)) &&
	       head_matches(sheet_title(sheet, DETAIL_COMMAND), "--results-f");
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, "glmark2") && sheet_recognise(head, is_first_row);
}

static void
name_columns(Sheet *sheet, const char *command)
{
	g_auto(GStrv) asked = line_fields(command, ".*\\h--results[\\h=](\\S+)");

	g_ptr_array_set_size(sheet->titles, 0);
	g_ptr_array_add(sheet->titles, g_strdup("name"));
	for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
		if (head_matches(asked ? asked[1] : "fps", asked_by[figure]))
			g_ptr_array_add(sheet->titles, g_strdup(figure_names[figure]));
	g_ptr_array_add(sheet->titles, g_strdup("status"));
}

static void
read_details(Execution *execution, Sheet *sheet, char *const *cells, int count)
{
	for (int detail = 0; detail < count; detail++)
		execution->details[detail] = texts_keep(&execution->texts, cells[detail]);
	name_columns(sheet, execution->details[DETAIL_COMMAND]);
}

static bool
read_figures(Execution *execution, Sheet *sheet, GError **error)
{
	if (sheet_filled_width(sheet) != sheet_columns(sheet))
		return input_fail(sheet->input, error,
				  "the row has %d cells, but the command line asks for %d",
				  sheet_filled_width(sheet), sheet_columns(sheet));
	for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
		double value;

		if (!sheet_number(sheet, sheet_column(sheet, figure_names[figure]), &value,
				  error) ||
		    !execution_set_figure(execution, figure, value, error))
			return false;
	}
	return true;
}

static bool
read_scene(Execution *execution, Sheet *sheet, GError **error)
{
	const char *status = sheet_text(sheet, sheet_filled_width(sheet) - 1);
	SceneOutcome outcome = outcome_of_status(status);

	if (!execution_begin_scene(execution, sheet_text(sheet, 0), error))
		return false;
	if (outcome == SCENE_UNFINISHED)
		return !sheet->ended ||
		       input_fail(sheet->input, error,
				  "the row ends in '%.40s', not in Success, Failure or Unsupported",
				  status);
	if (outcome == SCENE_RAN && !read_figures(execution, sheet, error))
		return false;
	return execution_end_scene(execution, outcome, error);
}

static bool
finish(Execution *execution, bool is_cut, GError **error)
{
	return execution_finish(execution, execution_implied_score(execution),
				is_cut || execution_open_scene(execution), error);
}

static bool
read_row(Execution *execution, Sheet *sheet, GError **error)
{
	int cells = sheet_filled_width(sheet);

	if (!describes_execution(sheet_text(sheet, DETAIL_EXECUTABLE), cells))
		return read_scene(execution, sheet, error);
	if (!finish(execution, false, error))
		return false;
	read_details(execution, sheet, sheet->cells, cells);
	return true;
}

static bool
read_table(Reading *reading, GError **error)
{
	g_autoptr(Sheet) sheet = sheet_open(reading->input, is_first_row, error);
	g_auto(Execution) execution = execution_start(reading, "glmark2-csv", "glmark2");
	bool last_row_ended = true;

	if (!sheet)
		return false;
	read_details(&execution, sheet, (char *const *)sheet->titles->pdata, sheet_columns(sheet));
	while (sheet_next_row(sheet)) {
		if (!read_row(&execution, sheet, error))
			return false;
		last_row_ended = sheet->ended;
	}

	/* Half a cell is no row, and shows only in that its line has no end. */
	bool is_cut = last_row_ended && !sheet->ended;

	return sheet_check(sheet, error) && finish(&execution, is_cut, error);
}

const Format glmark2_csv_format = { "table of glmark2", recognise, read_table };
