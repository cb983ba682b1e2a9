/* Descriptive statistics and Student's distribution. */
#include "framehouse/stats.h"

#define MOST_TO_INSERT 48

GArray *
reals_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(double));
}

void
reals_add(GArray *reals, double value)
{
	g_array_append_val(reals, value);
}

GArray *
reals_slice(const GArray *reals, size_t first, size_t end)
{
	return g_array_append_vals(reals_new(), reals_data(reals) + first, (guint)(end - first));
}

static int
compare_reals(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return COMPARE(x, y);
}

/*
 * The fits take the median of a few values very often, for which insertion is several times faster.
 */
void
reals_sort(GArray *reals)
{
	double *values = reals_data(reals);

	if (reals->len > MOST_TO_INSERT) {
		g_array_sort(reals, compare_reals);
		return;
	}
	for (size_t i = 1; i < reals->len; i++) {
		double value = values[i];
		size_t at = i;

		for (; at > 0 && values[at - 1] > value; at--)
			values[at] = values[at - 1];
		values[at] = value;
	}
}

double
quantile_of_sorted(const GArray *sorted, double fraction)
{
	if (!sorted->len)
		return NAN;

	const double *values = reals_data(sorted);
	double rank = fraction * (sorted->len - 1);
	size_t below = (size_t)rank, above = MIN(below + 1, sorted->len - 1);

	return values[below] + (rank - (double)below) * (values[above] - values[below]);
}

double
median_of(GArray *reals)
{
	reals_sort(reals);
	return quantile_of_sorted(reals, 0.5);
}

double
mean_of(const GArray *reals)
{
	double sum = 0;

	for (size_t i = 0; i < reals->len; i++)
		sum += reals_data(reals)[i];
	return reals->len ? sum / reals->len : NAN;
}

double
variance_of(const GArray *reals)
{
	double mean = mean_of(reals), squares = 0;

	for (size_t i = 0; i < reals->len; i++)
		squares += pow(reals_data(reals)[i] - mean, 2);
	return reals->len > 1 ? squares / (reals->len - 1) : NAN;
}

/* The regularised incomplete beta function, from its continued fraction by Lentz's method. */
static double
incomplete_beta(double a, double b, double x)
{
	const double tiny = 1e-300;

	if (x <= 0)
		return 0;

	double fraction = 1, c = 1, d = 0;

	for (int step = 1; step < 1000; step++) {
		double m = floor(step / 2.0);
		double term = step % 2
				      ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
				      : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));

		d = 1 + term * d;
		d = 1 / (fabs(d) < tiny ? tiny : d);
		c = 1 + term / c;
		c = fabs(c) < tiny ? tiny : c;
		fraction *= c * d;
		if (fabs(c * d - 1) < 1e-13)
			break;
	}
	return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) / a /
	       fraction;
}

double
student_p_value(double t, double freedom)
{
	double a = freedom / 2, b = 0.5, x = freedom / (freedom + t * t);

	if (isnan(x))
		return NAN;
	/* The fraction converges quickly only on one side of the mean. */
	return x < (a + 1) / (a + b + 2) ? incomplete_beta(a, b, x)
					 : 1 - incomplete_beta(b, a, 1 - x);
}

static double
student_density(double t, double freedom)
{
	return exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2) -
		   (freedom + 1) / 2 * log1p(t * t / freedom)) /
	       sqrt(freedom * G_PI);
}

double
student_critical_value(double p, double freedom)
{
	double t = 0;

	/*
	 * The tail is convex, so Newton's method climbs to the root from zero without passing it.
	 */
	for (int step = 0; step < 200; step++) {
		double rise = (student_p_value(t, freedom) - p) / (2 * student_density(t, freedom));

		t += rise;
		if (!(rise > 1e-6 * t))
			break;
	}
	return t;
}
