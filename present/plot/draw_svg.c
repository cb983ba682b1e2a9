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
} Sheet;

static void
add_text(Sheet *sheet, double x, double y, const char *anchor, const char *class, const char *text)
{
	g_autofree char *safe = printable(text);
	g_autofree char *element = g_markup_printf_escaped(
		"<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\" class=\"%s\">%s</text>\n", x, y,
		anchor, class, safe);

	g_string_append(sheet->svg, element);
}

static void
add_rule(Sheet *sheet, const char *class, double x, double y, double across, double down)
{
	g_string_append_printf(sheet->svg, "<path class=\"%s\" d=\"M%.1f %.1fl%.1f %.1f\"/>\n",
			       class, x, y, across, down);
}

static double
x_of(const Sheet *sheet, double value)
{
	return LEFT + scale_fraction(&sheet->x, value) * (RIGHT - LEFT);
}

static double
y_of(const Sheet *sheet, double value)
{
	return sheet->top + (1 - scale_fraction(&sheet->y, value)) * AREA_HEIGHT;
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
add_legend(Sheet *sheet, const Plot *plot)
{
	double x = LEFT;

	for (size_t i = 0; i < plot->curves->len; i++) {
		const Curve *curve = plot->curves->pdata[i];
		g_autofree char *class = class_of(curve);
		bool dots = curve->mark == MARK_DOTS;

		if (i == 0 || x + width_of(curve->name) > RIGHT) {
			x = LEFT;
			sheet->top += LINE_HEIGHT;
		}
		add_rule(sheet, class, x + (dots ? 8 : 0), sheet->top - 4, dots ? 0 : 16, 0);
		add_text(sheet, x + 22, sheet->top, "start", "legend", curve->name);
		x += width_of(curve->name) + 36;
	}
}

static void
add_axes(Sheet *sheet, const Plot *plot)
{
	const double bottom = sheet->top + AREA_HEIGHT;
	double free_from = 0;

	for (size_t i = 0; i < sheet->y.tick_count; i++) {
		double y = y_of(sheet, sheet->y.ticks[i].value);

		add_rule(sheet, i ? "grid" : "axis", LEFT, y, RIGHT - LEFT, 0);
		add_text(sheet, LEFT - 8, y + 4, "end", "tick", sheet->y.ticks[i].label);
	}
	for (size_t i = 0; i < sheet->x.tick_count; i++) {
		const Tick *tick = &sheet->x.ticks[i];
		double x = x_of(sheet, tick->value), half = width_of(tick->label) / 2;

		if (x - half < free_from || x + half > WIDTH)
			continue;
		add_rule(sheet, "axis", x, bottom, 0, 5);
		add_text(sheet, x, bottom + LINE_HEIGHT + 2, "middle", "tick", tick->label);
		free_from = x + half + CHARACTER_WIDTH;
	}
	add_text(sheet, (LEFT + RIGHT) / 2.0, bottom + 2 * LINE_HEIGHT + 4, "middle", "caption",
		 plot->x.title);
}

/* A point that starts a line is also a line of no length, so that it shows by itself. */
static void
add_curve(Sheet *sheet, const Curve *curve)
{
	g_autoptr(GArray) points =
		curve->mark == MARK_DOTS
			? g_array_ref(curve->points)
			: points_thin(curve->points, sheet->x.low, sheet->x.high, RIGHT - LEFT);
	g_autofree char *class = class_of(curve);

	g_string_append_printf(sheet->svg, "<path class=\"curve %s\" d=\"", class);
	for (size_t i = 0; i < points->len; i++) {
		Point point = point_at(points, i);
		bool joined =
			curve->mark != MARK_DOTS && i > 0 && !isnan(point_at(points, i - 1).y);

		if (!isnan(point.y))
			g_string_append_printf(sheet->svg, joined ? "L%.1f %.1f" : "M%.1f %.1fh0",
					       x_of(sheet, point.x), y_of(sheet, point.y));
	}
	g_string_append(sheet->svg, "\"/>\n");
}

static void
add_marker(Sheet *sheet, const Marker *marker, size_t number)
{
	const char *class = marker->bad ? "worse" : "better";
	double x = x_of(sheet, marker->x);
	bool on_left = x + width_of(marker->text) > WIDTH;

	add_rule(sheet, class, x, sheet->top, 0, AREA_HEIGHT);
	add_text(sheet, x + (on_left ? -6 : 6),
		 sheet->top + (double)(number % 4 + 1) * LINE_HEIGHT - 4, on_left ? "end" : "start",
		 class, marker->text);
}

static void
add_plot(Sheet *sheet, const Plot *plot)
{
	sheet->x = plot_x_scale(plot, plot->x.names ? 20 : 12);
	sheet->y = plot_y_scale(plot, 6);
	sheet->top += 28;
	add_text(sheet, LEFT, sheet->top, "start", "title", plot->title);
	sheet->top += 4;
	add_legend(sheet, plot);
	sheet->top += LINE_HEIGHT;
	add_axes(sheet, plot);
	for (size_t i = 0; i < plot->curves->len; i++)
		add_curve(sheet, plot->curves->pdata[i]);
	for (size_t i = 0; i < plot->markers->len; i++)
		add_marker(sheet, &g_array_index(plot->markers, Marker, i), i);
	sheet->top += AREA_HEIGHT + 3 * LINE_HEIGHT;
	scale_release(&sheet->x);
	scale_release(&sheet->y);
}

void
figure_write_svg(const Figure *figure, FILE *out)
{
	g_autoptr(GString) body = g_string_new(NULL);
	Sheet sheet = { body };

	for (size_t i = 0; i < figure->plots->len; i++)
		add_plot(&sheet, figure->plots->pdata[i]);
	(void)fprintf(
		out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" viewBox=\"0 0 %d %.0f\">\n"
		"<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n%s</svg>\n",
		WIDTH, sheet.top, WIDTH, sheet.top, embedded_file("present/plot/svg.css"),
		body->str);
}
