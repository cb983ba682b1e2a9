/* glmark2's --results-file as XML: an <info> and then a <benchmark> for each scene. */
#include "scenes.h"

#define MAX_XML_DEPTH 32
#define MAX_XML_BYTES ((int64_t)64 * 1024 * 1024)

typedef struct {
	Execution execution;
	GString *text; /* of the innermost element */
	int depth;
} ResultsFile;

static void
results_file_release(ResultsFile *file)
{
	execution_release(&file->execution);
	g_string_free(file->text, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ResultsFile, results_file_release)

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, "\\A\\s*(<[?!][^>]*>\\s*)*<glmark2>");
}

static bool
need_scene(const Execution *execution, const char *element, GError **error)
{
	return execution_open_scene(execution) ||
	       input_fail(execution->reading->input, error, "<%s> does not follow a scene's <name>",
			  element);
}

static bool
read_status(Execution *execution, const char *status, GError **error)
{
	SceneOutcome outcome = outcome_of_status(status);

	if (outcome == SCENE_UNFINISHED)
		return input_fail(execution->reading->input, error,
				  "the status '%.40s' is not Success, Failure or Unsupported",
				  status);
	return need_scene(execution, "status", error) &&
	       execution_end_scene(execution, outcome, error);
}

static bool
read_element(Execution *execution, const char *element, const char *text, GError **error)
{
	if (same_text(element, "glmark2"))
		return execution_finish(execution, execution_implied_score(execution), false,
					error);
	if (same_text(element, "name"))
		return execution_begin_scene(execution, text, error);
	if (same_text(element, "status"))
		return read_status(execution, text, error);
	for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
		if (same_text(element, figure_names[figure]))
			return need_scene(execution, element, error) &&
			       execution_parse_figure(execution, figure, text, error);
	for (Detail detail = 0; detail < DETAIL_COUNT; detail++)
		if (same_text(element, detail_names[detail]))
			execution->details[detail] = texts_keep(&execution->texts, text);
	return true;
}

static void
start_element(G_GNUC_UNUSED GMarkupParseContext *context, G_GNUC_UNUSED const char *element,
	      G_GNUC_UNUSED const char **attributes, G_GNUC_UNUSED const char **values, void *data,
	      GError **error)
{
	ResultsFile *file = data;

	g_string_truncate(file->text, 0);
	if (++file->depth > MAX_XML_DEPTH)
		input_fail(file->execution.reading->input, error,
			   "elements nest more than %d deep, which is the limit", MAX_XML_DEPTH);
}

static void
add_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, size_t size, void *data,
	 G_GNUC_UNUSED GError **error)
{
	g_string_append_len(((ResultsFile *)data)->text, text, (gssize)size);
}

static void
end_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, void *data,
	    GError **error)
{
	ResultsFile *file = data;

	file->depth--;
	read_element(&file->execution, element, g_strstrip(file->text->str), error);
	g_string_truncate(file->text, 0);
}

/* It goes a line at a time, so that every message has one. */
static bool
parse_line(GMarkupParseContext *context, const Input *input, const Line *line, GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (input_size(input) > MAX_XML_BYTES)
		return input_fail(input, error,
				  "it is larger than %" G_GINT64_FORMAT
				  " bytes, which is the limit",
				  MAX_XML_BYTES);
	if (g_markup_parse_context_parse(context, line->text, (gssize)line->length, &cause) &&
	    g_markup_parse_context_parse(context, "\n", line->ended, &cause))
		return true;
	if (cause->domain == G_MARKUP_ERROR)
		return input_fail(input, error, "bad XML: %s", cause->message);
	g_propagate_error(error, g_steal_pointer(&cause));
	return false;
}

static bool
read_results(Reading *reading, GError **error)
{
	static const GMarkupParser parser = { start_element, end_element, add_text };
	g_auto(ResultsFile) file = { execution_start(reading, "glmark2-xml", "glmark2"),
				     g_string_new(NULL) };
	g_autoptr(GMarkupParseContext) context =
		g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &file, NULL);
	Line line;

	while (input_next_line(reading->input, &line))
		if (!parse_line(context, reading->input, &line, error))
			return false;
	return !file.depth || execution_finish(&file.execution, NAN, true, error);
}

const Format glmark2_xml_format = { "glmark2 document", recognise, read_results };
