/* The ranges of axes, and their round ticks. */
#include "figure.h"

/* Far enough from the largest double that no difference or margin overflows. */
#define FARTHEST 1e300

static Scale
extent(const Plot *plot, const Axis *axis)
{
	Scale scale = { axis->from_zero ? 0 : FARTHEST, axis->from_zero ? 0 : -FARTHEST };

	for (size_t i = 0; i < plot->curves->len; i++) {
		const GArray *points = ((const Curve *)plot->curves->pdata[i])->points;

		for (size_t at = 0; at < points->len; at++) {
			double value =
				axis == &plot->x ? point_at(points, at).x : point_at(points, at).y;

			scale.low = fmax(fmin(scale.low, value), -FARTHEST);
			scale.high = fmin(fmax(scale.high, value), FARTHEST);
		}
	}
	if (scale.low > scale.high)
		return (Scale){ 0, 1 };
	if (scale.high - scale.low <= fabs(scale.high) * 1e-9 + 1 / FARTHEST) {
		double margin = fmax(fabs(scale.high) / 20, 1);

		scale.low -= axis->from_zero && scale.low == 0 ? 0 : margin;
		scale.high += margin;
	}
	return scale;
}

/* The least of 1, 2 or 5 times a power of ten that divides @scale into no more than @parts. */
static double
round_step(const Scale *scale, const Axis *axis, int parts)
{
	double least = (scale->high - scale->low) / CLAMP(parts, 2, MOST_TICKS - 3);
	double power = pow(10, floor(log10(least)));
	double step = 10 * power;

	if (least <= power)
		step = power;
	else if (least <= 2 * power)
		step = 2 * power;
	else if (least <= 5 * power)
		step = 5 * power;

	return same_text(axis->unit, "count") || axis->names ? fmax(step, 1) : step;
}

/* All labels of an axis have one unit, and the decimals that tell them apart. */
static const char *
tick_label(Scale *scale, const Axis *axis, double value, double step)
{
	static const char *const times[] = { "ns", "µs", "ms", "s", NULL };
	static const char *const sizes[] = { "B", "kB", "MB", "GB", NULL };
	const char *const unscaled[] = { same_text(axis->unit, "count") ? "" : axis->unit, NULL };
	const char *const *units = unscaled;
	double largest = fmax(fabs(scale->low), fabs(scale->high)), divisor = 1;

	if (same_text(axis->unit, "ns"))
		units = times;
	else if (same_text(axis->unit, "bytes"))
		units = sizes;
	for (; units[1] && largest / divisor >= 1000; units++)
		divisor *= 1000;

	const char *space = **units && **units != '%' ? " " : "";
	int decimals = (int)fmax(0, ceil(-log10(step / divisor) - 1e-9));

	if (decimals > 9 || largest / divisor >= 1e12)
		return texts_printf(&scale->labels, "%.10g%s%s", value / divisor, space, *units);
	return texts_printf(&scale->labels, "%.*f%s%s", decimals, value / divisor, space, *units);
}

static void
add_ticks(Scale *scale, const Axis *axis, double step)
{
	double first = ceil(scale->low / step - 1e-9);

	for (size_t i = 0; i < MOST_TICKS && (first + (double)i) * step <= scale->high + step / 1e9;
	     i++) {
		double value = (first + (double)i) * step;

		scale->ticks[scale->tick_count++] =
			(Tick){ value, axis->names ? axis->names->pdata[lround(value)]
						   : tick_label(scale, axis, value, step) };
	}
}

Scale
plot_x_scale(const Plot *plot, int ticks)
{
	Scale scale =
		plot->x.names ? (Scale){ -0.5, plot->x.names->len - 0.5 } : extent(plot, &plot->x);

	add_ticks(&scale, &plot->x, round_step(&scale, &plot->x, ticks));
	return scale;
}

Scale
plot_y_scale(const Plot *plot, int ticks)
{
	Scale scale = extent(plot, &plot->y);
	double step = round_step(&scale, &plot->y, ticks);

	scale.low = floor(scale.low / step) * step;
	scale.high = ceil(scale.high / step) * step;
	add_ticks(&scale, &plot->y, step);
	return scale;
}

void
scale_release(Scale *scale)
{
	texts_release(&scale->labels);
}

double
scale_fraction(const Scale *scale, double value)
{
	return CLAMP((value - scale->low) / (scale->high - scale->low), 0, 1);
}
