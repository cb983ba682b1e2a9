/* Plots: what they show, and how they are drawn. docs/plots.md describes them. */
#pragma once

#include "framehouse/query.h"

#include <stdio.h>

typedef struct {
	double x, y; /* a y of NAN breaks a line */
} Point;

typedef enum {
	MARK_LINE,
	MARK_DOTS,
	MARK_LEVEL, /* a line in the background, which a terminal has no room for */
} Mark;

typedef struct {
	const char *name;
	Mark mark;
	int hue;	/* curves of one hue are adjacent, and tell of one thing */
	GArray *points; /* by ascending x */
} Curve;

typedef struct {
	const char *title;
	const char *unit; /* as for readable_quantity() */
	GPtrArray *names; /* if not NULL, the value N stands for the Nth of these, from 0 */
	bool from_zero;
} Axis;

/* Something that happened at an x, such as a regression. */
typedef struct {
	double x;
	const char *text;
	bool bad;
} Marker;

typedef struct {
	const char *title;
	Axis x, y;
	GPtrArray *curves;
	GArray *markers;
	Texts texts; /* all of those above */
} Plot;

/* Plots to be drawn one below the other. */
typedef struct {
	GPtrArray *plots;
	Table *remarks;
} Figure;

void figure_free(Figure *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Figure, figure_free)

#define MOST_PLOTTED_RUNS 2

typedef struct {
	const Selection *selections[MOST_PLOTTED_RUNS + 1]; /* ends with NULL */
	const FrameRange *frames;			    /* NULL for the steady state */
	Clock clock;	       /* for CLOCK_EITHER, wall time if there is any */
	const char *functions; /* a regular expression; NULL for all */
	const char *metrics;   /* the same; NULL for the usual ones */
} PlotRequest;

Figure *plot_frames(const PlotRequest *request, GError **error);
Figure *plot_distribution(const PlotRequest *request, GError **error);
Figure *plot_calls(const PlotRequest *request, GError **error);
Figure *plot_samples(const PlotRequest *request, GError **error);
Figure *plot_history(const PlotRequest *request, GError **error);

/* Without colour, each hue is drawn by itself, on the same axes. */
void figure_write_text(const Figure *figure, int columns, int rows, bool colour, FILE *out);

void figure_write_svg(const Figure *figure, FILE *out);

/* Thins every line to @slots, as points_thin() does. */
void figure_thin(Figure *figure, int slots);

/* Every point, not thinned: plot, curve, x, x_name, x_unit, y and y_unit. */
Table *figure_points(const Figure *figure);
/* The same, and a row with no y wherever a line is broken. */
Table *figure_points_and_breaks(const Figure *figure);

/*
 * Keeps the first, lowest, highest and last of the points in each of @slots equal parts of @from to
 * @to, so that a line through them covers the same pixels, spikes included.
 */
GArray *points_thin(const GArray *points, double from, double to, int slots);
