/* Plots in a terminal, in Braille characters of two by four dots. */
#include "figure.h"

#define ANY_HUE (-1)
#define BRAILLE 0x2800

typedef struct {
	uint8_t dots;
	int hue;
} Cell;

typedef struct {
	int columns, rows;
	Scale x, y;
	Cell *cells;
	int margin; /* the columns left of the cells */
	bool colour;
	FILE *out;
} Canvas;

static void
write_coloured(const Canvas *canvas, int hue, const char *text)
{
	static const int colours[] = { 36, 33, 35, 32, 34, 31 };

	if (canvas->colour)
		(void)fprintf(canvas->out, "\033[%dm%s\033[0m",
			      colours[(size_t)hue % G_N_ELEMENTS(colours)], text);
	else
		(void)fputs(text, canvas->out);
}

static int
dot_column(const Canvas *canvas, double x)
{
	return (int)lround(scale_fraction(&canvas->x, x) * (canvas->columns * 2 - 1));
}

static int
dot_row(const Canvas *canvas, double y)
{
	return (int)lround((1 - scale_fraction(&canvas->y, y)) * (canvas->rows * 4 - 1));
}

static void
set_dot(Canvas *canvas, int column, int row, int hue)
{
	static const uint8_t bits[4][2] = { { 1, 8 }, { 2, 16 }, { 4, 32 }, { 64, 128 } };
	Cell *cell = &canvas->cells[row / 4 * canvas->columns + column / 2];

	cell->dots |= bits[row % 4][column % 2];
	cell->hue = hue;
}

static void
draw_segment(Canvas *canvas, Point from, Point to, int hue)
{
	int column = dot_column(canvas, from.x), row = dot_row(canvas, from.y);
	int across = dot_column(canvas, to.x) - column, down = dot_row(canvas, to.y) - row;
	int steps = MAX(MAX(abs(across), abs(down)), 1);

	for (int step = 0; step <= steps; step++)
		set_dot(canvas, column + (int)lround((double)across * step / steps),
			row + (int)lround((double)down * step / steps), hue);
}

static void
draw_curve(Canvas *canvas, const Curve *curve)
{
	g_autoptr(GArray) points = curve->mark == MARK_DOTS
					   ? g_array_ref(curve->points)
					   : points_thin(curve->points, canvas->x.low,
							 canvas->x.high, canvas->columns * 2);

	for (size_t i = 0; i < points->len; i++) {
		Point point = point_at(points, i);
		bool joined =
			curve->mark == MARK_LINE && i > 0 && !isnan(point_at(points, i - 1).y);

		if (!isnan(point.y))
			draw_segment(canvas, joined ? point_at(points, i - 1) : point, point,
				     curve->hue);
	}
}

static int
length_of(const char *text)
{
	return (int)g_utf8_strlen(text, -1);
}

static void
write_row(const Canvas *canvas, int row)
{
	const Cell *cells = &canvas->cells[(ptrdiff_t)row * canvas->columns];
	const char *label = "";
	int end = canvas->columns;

	for (size_t i = 0; i < canvas->y.tick_count; i++)
		if (dot_row(canvas, canvas->y.ticks[i].value) / 4 == row)
			label = canvas->y.ticks[i].label;

	g_autofree char *safe = printable(label);

	(void)fprintf(canvas->out, "%*s%s %s", MAX(canvas->margin - 2 - length_of(safe), 0), "",
		      safe, *label ? "┤" : "│");
	while (end > 0 && !cells[end - 1].dots)
		end--;
	for (int column = 0; column < end; column++) {
		char character[8] = "";

		g_unichar_to_utf8(BRAILLE + cells[column].dots, character);
		if (cells[column].dots)
			write_coloured(canvas, cells[column].hue, character);
		else
			(void)fputc(' ', canvas->out);
	}
	(void)fputc('\n', canvas->out);
}

static const char *
axis_character(const Canvas *canvas, const Plot *plot, int column)
{
	for (size_t i = 0; i < plot->markers->len; i++)
		if (dot_column(canvas, g_array_index(plot->markers, Marker, i).x) / 2 == column)
			return "▲";
	for (size_t i = 0; i < canvas->x.tick_count; i++)
		if (dot_column(canvas, canvas->x.ticks[i].value) / 2 == column)
			return "┬";
	return "─";
}

static void
write_x_axis(const Canvas *canvas, const Plot *plot)
{
	const int width = canvas->margin + canvas->columns;
	int written = 0;

	(void)fprintf(canvas->out, "%*s└", canvas->margin - 1, "");
	for (int column = 0; column < canvas->columns; column++)
		(void)fputs(axis_character(canvas, plot, column), canvas->out);
	(void)fputc('\n', canvas->out);
	for (size_t i = 0; i < canvas->x.tick_count; i++) {
		g_autofree char *label = printable(canvas->x.ticks[i].label);
		int centre = canvas->margin + dot_column(canvas, canvas->x.ticks[i].value) / 2;
		int start = MIN(centre - length_of(label) / 2, width - length_of(label));

		if (start <= written)
			continue;
		(void)fprintf(canvas->out, "%*s%s", start - written, "", label);
		written = start + length_of(label);
	}
	(void)fprintf(canvas->out, "\n%*s\n", width, plot->x.title);
}

static void
write_panel(Canvas *canvas, const Plot *plot, int hue)
{
	canvas->cells = g_new0(Cell, (size_t)(canvas->columns * canvas->rows));
	for (size_t i = 0; i < plot->curves->len; i++) {
		const Curve *curve = plot->curves->pdata[i];
		g_autofree char *name = printable(curve->name);

		if (curve->mark == MARK_LEVEL || (hue != ANY_HUE && curve->hue != hue))
			continue;
		(void)fprintf(canvas->out, "%*s", canvas->margin, "");
		write_coloured(canvas, curve->hue, curve->mark == MARK_DOTS ? "⠐⠐" : "⠒⠒");
		(void)fprintf(canvas->out, " %s\n", name);
		draw_curve(canvas, curve);
	}
	for (int row = 0; row < canvas->rows; row++)
		write_row(canvas, row);
	write_x_axis(canvas, plot);
	g_clear_pointer(&canvas->cells, g_free);
}

static void
write_plot(const Plot *plot, int columns, int rows, bool colour, FILE *out)
{
	Canvas canvas = {
		.rows = rows, .y = plot_y_scale(plot, rows * 2 / 5), .colour = colour, .out = out
	};
	g_autofree char *title = printable(plot->title);
	int drawn = ANY_HUE;

	for (size_t i = 0; i < canvas.y.tick_count; i++)
		canvas.margin = MAX(canvas.margin, length_of(canvas.y.ticks[i].label) + 2);
	canvas.columns = MAX(columns - canvas.margin - 1, 10);
	canvas.x = plot_x_scale(plot, canvas.columns / (plot->x.names ? 5 : 9));
	(void)fprintf(out, "%s\n", title);
	if (colour)
		write_panel(&canvas, plot, ANY_HUE);
	for (size_t i = 0; !colour && i < plot->curves->len; i++) {
		const Curve *curve = plot->curves->pdata[i];

		if (curve->hue != drawn)
			write_panel(&canvas, plot, curve->hue);
		drawn = curve->hue;
	}
	for (size_t i = 0; i < plot->markers->len; i++) {
		g_autofree char *text = printable(g_array_index(plot->markers, Marker, i).text);

		(void)fprintf(out, "%*s▲ %s\n", canvas.margin, "", text);
	}
	scale_release(&canvas.x);
	scale_release(&canvas.y);
}

void
figure_write_text(const Figure *figure, int columns, int rows, bool colour, FILE *out)
{
	for (size_t i = 0; i < figure->plots->len; i++) {
		if (i > 0)
			(void)fputc('\n', out);
		write_plot(figure->plots->pdata[i], columns, rows, colour, out);
	}
}
