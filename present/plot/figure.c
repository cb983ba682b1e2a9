#include "figure.h"

static void
curve_free(Curve *curve)
{
	g_array_unref(curve->points);
	g_free(curve);
}

static void
plot_free(Plot *plot)
{
	g_clear_pointer(&plot->x.names, g_ptr_array_unref);
	g_ptr_array_unref(plot->curves);
	g_array_unref(plot->markers);
	texts_release(&plot->texts);
	g_free(plot);
}

Figure *
figure_new(void)
{
	Figure *figure = g_new(Figure, 1);

	figure->plots = g_ptr_array_new_with_free_func((GDestroyNotify)plot_free);
	figure->remarks = table_new(NULL);
	return figure;
}

void
figure_free(Figure *figure)
{
	g_ptr_array_unref(figure->plots);
	table_free(figure->remarks);
	g_free(figure);
}

static Axis
keep_axis(Plot *plot, Axis axis)
{
	axis.title = texts_keep(&plot->texts, axis.title);
	axis.unit = texts_keep(&plot->texts, axis.unit);
	return axis;
}

Plot *
figure_add_plot(Figure *figure, const char *title, Axis x, Axis y)
{
	Plot *plot = g_new0(Plot, 1);

	plot->title = texts_keep(&plot->texts, title);
	plot->x = keep_axis(plot, x);
	plot->y = keep_axis(plot, y);
	plot->curves = g_ptr_array_new_with_free_func((GDestroyNotify)curve_free);
	plot->markers = g_array_new(FALSE, FALSE, sizeof(Marker));
	g_ptr_array_add(figure->plots, plot);
	return plot;
}

Curve *
plot_add_curve(Plot *plot, const char *name, Mark mark, int hue)
{
	Curve *curve = g_new(Curve, 1);

	*curve = (Curve){ texts_keep(&plot->texts, name), mark, hue,
			  g_array_new(FALSE, FALSE, sizeof(Point)) };
	g_ptr_array_add(plot->curves, curve);
	return curve;
}

void
plot_add_marker(Plot *plot, double x, const char *text, bool bad)
{
	Marker marker = { x, texts_keep(&plot->texts, text), bad };

	g_array_append_val(plot->markers, marker);
}

void
plot_add_x_name(Plot *plot, const char *name)
{
	if (!plot->x.names)
		plot->x.names = g_ptr_array_new();
	g_ptr_array_add(plot->x.names, (char *)texts_keep(&plot->texts, name));
}

void
curve_add(Curve *curve, double x, double y)
{
	g_array_append_vals(curve->points, &(Point){ x, y }, 1);
}

static void
add_rows(Table *table, const Plot *plot, const Curve *curve, bool with_breaks)
{
	for (size_t i = 0; i < curve->points->len; i++) {
		Point point = point_at(curve->points, i);
		const char *name = plot->x.names ? plot->x.names->pdata[lround(point.x)] : NULL;

		if (with_breaks || !isnan(point.y))
			table_add_row(table, ROW(text_value(plot->title), text_value(curve->name),
						 real_value(point.x), text_value(name),
						 text_value(plot->x.unit), real_value(point.y),
						 text_value(plot->y.unit)));
	}
}

static Table *
tabulate(const Figure *figure, bool with_breaks)
{
	Table *table = table_new("plot curve x x_name x_unit y y_unit");

	for (size_t i = 0; i < figure->plots->len; i++) {
		const Plot *plot = figure->plots->pdata[i];

		for (size_t curve = 0; curve < plot->curves->len; curve++)
			add_rows(table, plot, plot->curves->pdata[curve], with_breaks);
	}
	return table;
}

Table *
figure_points(const Figure *figure)
{
	return tabulate(figure, false);
}

Table *
figure_points_and_breaks(const Figure *figure)
{
	return tabulate(figure, true);
}

static double
slot_of(Point point, double from, double to, int slots)
{
	return floor((point.x - from) / (to - from) * slots);
}

GArray *
points_thin(const GArray *points, double from, double to, int slots)
{
	GArray *kept = g_array_new(FALSE, FALSE, sizeof(Point));

	for (size_t first = 0, end; first < points->len; first = end) {
		double slot = slot_of(point_at(points, first), from, to, slots);
		size_t lowest = first, highest = first;

		for (end = first + 1;
		     end < points->len && slot_of(point_at(points, end), from, to, slots) == slot;
		     end++) {
			double y = point_at(points, end).y;

			if (y < point_at(points, lowest).y || isnan(point_at(points, lowest).y))
				lowest = end;
			if (y > point_at(points, highest).y || isnan(point_at(points, highest).y))
				highest = end;
		}
		for (size_t i = first; i < end; i++)
			if (i == first || i == lowest || i == highest || i + 1 == end ||
			    end - first <= 4)
				g_array_append_val(kept, g_array_index(points, Point, i));
	}
	return kept;
}

static void
curve_thin(Curve *curve, int slots)
{
	g_autoptr(GArray) all = curve->points;

	curve->points = all->len > (size_t)slots
				? points_thin(all, point_at(all, 0).x,
					      point_at(all, all->len - 1).x + 1, slots)
				: g_array_ref(all);
}

void
figure_thin(Figure *figure, int slots)
{
	for (size_t i = 0; i < figure->plots->len; i++) {
		const Plot *plot = figure->plots->pdata[i];

		for (size_t curve = 0; curve < plot->curves->len; curve++)
			curve_thin(plot->curves->pdata[curve], slots);
	}
}
