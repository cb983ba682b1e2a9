/* Building figures, and the geometry that both ways of drawing them share. */
#pragma once

#include "framehouse/plot.h"

/* More would be too tall to take in. */
#define MOST_PLOTS 8

Figure *figure_new(void);

/* These copy the texts that they are given. */
Plot *figure_add_plot(Figure *figure, const char *title, Axis x, Axis y);
Curve *plot_add_curve(Plot *plot, const char *name, Mark mark, int hue);
void plot_add_marker(Plot *plot, double x, const char *text, bool bad);
/* Names the next whole x, from 0. */
void plot_add_x_name(Plot *plot, const char *name);

void curve_add(Curve *curve, double x, double y);

static inline Point
point_at(const GArray *points, size_t index)
{
	return g_array_index(points, Point, index);
}

typedef struct {
	double value;
	const char *label;
} Tick;

#define MOST_TICKS 24

typedef struct {
	double low, high;
	size_t tick_count;
	Tick ticks[MOST_TICKS];
	Texts labels;
} Scale;

void scale_release(Scale *scale);

/* Scales that hold every curve, with at most about @ticks round values. */
Scale plot_x_scale(const Plot *plot, int ticks);
Scale plot_y_scale(const Plot *plot, int ticks);

/* Where @value lies, from 0 at the low end to 1 at the high end. */
double scale_fraction(const Scale *scale, double value);
