/* Plots as SVG. svg.css holds their colours and type. */
#include "figure.h"

enum {
	WIDTH = 960,
	LEFT = 90,
	RIGHT = WIDTH - 30,
	AREA_HEIGHT = 260,
	LINE_HEIGHT = 18,
	CHARACTER_WIDTH = 8, /* generous, since the viewer chooses the font */
	HUES = 6,
};

typedef struct {
	GString *svg;
	double top; /* of what is drawn next */
	Scale x, y;
} Drawing;

static void
add_text(Drawing *drawing, double x, double y, const char *anchor, const char *class,
	 const char *text)
{
	g_autofree char *safe = printable(text);
	g_autofree char *element = g_markup_printf_escaped(
		"<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\" class=\"%s\">%s</text>\n", x, y,
		anchor, class, safe);

	g_string_append(drawing->svg, element);
}

static void
add_rule(Drawing *drawing, const char *class, double x, double y, double across, double down)
{
	g_string_append_printf(drawing->svg, "<path class=\"%s\" d=\"M%.1f %.1fl%.1f %.1f\"/>\n",
			       class, x, y, across, down);
}

static double
x_of(const Drawing *drawing, double value)
{
	return LEFT + scale_fraction(&drawing->x, value) * (RIGHT - LEFT);
}

static double
y_of(const Drawing *drawing, double value)
{
	return drawing->top + (1 - scale_fraction(&drawing->y, value)) * AREA_HEIGHT;
}

static double
width_of(const char *text)
{
	return (double)g_utf8_strlen(text, -1) * CHARACTER_WIDTH;
}

static char *
class_of(const Curve *curve)
{
	if (curve->mark == MARK_LEVEL)
		return g_strdup("line level");
	return g_strdup_printf("%s hue%d", curve->mark == MARK_DOTS ? "dots" : "line",
			       curve->hue % HUES);
}

static void
add_legend(Drawing *drawing, const Plot *plot)
{
	double x = LEFT;

	for (size_t i = 0; i < plot->curves->len; i++) {
		const Curve *curve = plot->curves->pdata[i];
		g_autofree char *class = class_of(curve);
		bool dots = curve->mark == MARK_DOTS;

		if (i == 0 || x + width_of(curve->name) > RIGHT) {
			x = LEFT;
			drawing->top += LINE_HEIGHT;
		}
		add_rule(drawing, class, x + (dots ? 8 : 0), drawing->top - 4, dots ? 0 : 16, 0);
		add_text(drawing, x + 22, drawing->top, "start", "legend", curve->name);
		x += width_of(curve->name) + 36;
	}
}

static void
add_axes(Drawing *drawing, const Plot *plot)
{
	const double bottom = drawing->top + AREA_HEIGHT;
	double free_from = 0;

	for (size_t i = 0; i < drawing->y.tick_count; i++) {
		double y = y_of(drawing, drawing->y.ticks[i].value);

		add_rule(drawing, i ? "grid" : "axis", LEFT, y, RIGHT - LEFT, 0);
		add_text(drawing, LEFT - 8, y + 4, "end", "tick", drawing->y.ticks[i].label);
	}
	for (size_t i = 0; i < drawing->x.tick_count; i++) {
		const Tick *tick = &drawing->x.ticks[i];
		double x = x_of(drawing, tick->value), half = width_of(tick->label) / 2;

		if (x - half < free_from || x + half > WIDTH)
			continue;
		add_rule(drawing, "axis", x, bottom, 0, 5);
		add_text(drawing, x, bottom + LINE_HEIGHT + 2, "middle", "tick", tick->label);
		free_from = x + half + CHARACTER_WIDTH;
	}
	add_text(drawing, (LEFT + RIGHT) / 2.0, bottom + 2 * LINE_HEIGHT + 4, "middle", "caption",
		 plot->x.title);
}

/* A point that starts a line is also a line of no length, so that it shows by itself. */
static void
add_curve(Drawing *drawing, const Curve *curve)
{
	g_autoptr(GArray) points =
		curve->mark == MARK_DOTS
			? g_array_ref(curve->points)
			: points_thin(curve->points, drawing->x.low, drawing->x.high, RIGHT - LEFT);
	g_autofree char *class = class_of(curve);

	g_string_append_printf(drawing->svg, "<path class=\"curve %s\" d=\"", class);
	for (size_t i = 0; i < points->len; i++) {
		Point point = point_at(points, i);
		bool joined =
			curve->mark != MARK_DOTS && i > 0 && !isnan(point_at(points, i - 1).y);

		if (!isnan(point.y))
			g_string_append_printf(drawing->svg, joined ? "L%.1f %.1f" : "M%.1f %.1fh0",
					       x_of(drawing, point.x), y_of(drawing, point.y));
	}
	g_string_append(drawing->svg, "\"/>\n");
}

static void
add_marker(Drawing *drawing, const Marker *marker, size_t number)
{
	const char *class = marker->bad ? "worse" : "better";
	double x = x_of(drawing, marker->x);
	bool on_left = x + width_of(marker->text) > WIDTH;

	add_rule(drawing, class, x, drawing->top, 0, AREA_HEIGHT);
	add_text(drawing, x + (on_left ? -6 : 6),
		 drawing->top + (double)(number % 4 + 1) * LINE_HEIGHT - 4,
		 on_left ? "end" : "start", class, marker->text);
}

static void
add_plot(Drawing *drawing, const Plot *plot)
{
	drawing->x = plot_x_scale(plot, plot->x.names ? 20 : 12);
	drawing->y = plot_y_scale(plot, 6);
	drawing->top += 28;
	add_text(drawing, LEFT, drawing->top, "start", "title", plot->title);
	drawing->top += 4;
	add_legend(drawing, plot);
	drawing->top += LINE_HEIGHT;
	add_axes(drawing, plot);
	for (size_t i = 0; i < plot->curves->len; i++)
		add_curve(drawing, plot->curves->pdata[i]);
	for (size_t i = 0; i < plot->markers->len; i++)
		add_marker(drawing, &g_array_index(plot->markers, Marker, i), i);
	drawing->top += AREA_HEIGHT + 3 * LINE_HEIGHT;
	scale_release(&drawing->x);
	scale_release(&drawing->y);
}

void
figure_write_svg(const Figure *figure, FILE *out)
{
	g_autoptr(GString) body = g_string_new(NULL);
	Drawing drawing = { body };

	for (size_t i = 0; i < figure->plots->len; i++)
		add_plot(&drawing, figure->plots->pdata[i]);
	(void)fprintf(
		out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" viewBox=\"0 0 %d %.0f\">\n"
		"<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n%s</svg>\n",
		WIDTH, drawing.top, WIDTH, drawing.top, embedded_file("present/plot/svg.css"),
		body->str);
}
