/*
 * What people are shown of comparisons and histories. Each layout_*() chooses the columns of the
 * aligned form, and returns the table that it was given, or NULL for NULL.
 */
#pragma once

#include "framehouse/comparison.h"
#include "framehouse/history.h"

/* One build has three kinds of figure, and these tell them apart. */
#define LEGEND_OF_MEDIANS "a build's value is the median of its runs"
#define LEGEND_OF_STEPS "a step compares the levels over the builds on each side of it"
#define LEGEND_OF_MEANS "a side's value is the geometric mean of its runs"

Table *layout_runs(Table *runs);
Table *layout_show(Table *shown);
Table *layout_builds(Table *builds);
Table *layout_comparison(Table *comparison);
Table *layout_breakdown(Table *breakdown);
Table *layout_explanation(Table *explanation);

/* A new table of the rows of one section of query_shader(). */
Table *layout_shader_section(const Table *shader, size_t first, size_t end);

/* Each series with a sparkline or, @by_build, each of its builds with a bar. */
Table *history_table(const Selection *selection, const char *pattern, bool by_build, int64_t limit,
		     GError **error);
/* A column for each device. */
Table *matrix_as_grid(const Table *matrix);
/* One line for each group of events, with the figures of the one whose id is in `shown_id`. */
Table *regressions_by_cause(const Table *events);

/* The verdict, the build and the culprit, in a line. */
char *check_headline(const Comparison *check);
/* What is worse, better or in doubt. */
Table *check_findings(const Comparison *check);
/* Each row links to its evidence if @server, the address of `serve`, is not NULL. */
char *check_as_markdown(const Comparison *check, const char *server);
char *check_as_junit(const Comparison *check);
