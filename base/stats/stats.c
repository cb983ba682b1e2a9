/* Descriptive statistics and Student's distribution. */
#include "framehouse/stats.h"

#define MOST_TO_INSERT 12
#define MOST_TO_MERGE_ON_STACK 512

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

static void
sort_by_inserting(double *values, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		double value = values[i];
		size_t at = i;

		for (; at > 0 && values[at - 1] > value; at--)
			values[at] = values[at - 1];
		values[at] = value;
	}
}

/* @spare has room for half of the values. */
static void
sort_by_merging(double *values, size_t count, double *spare)
{
	if (count <= MOST_TO_INSERT) {
		sort_by_inserting(values, count);
		return;
	}

	size_t half = count / 2, left = 0, right = half;

	sort_by_merging(values, half, spare);
	sort_by_merging(values + half, count - half, spare);
	memcpy(spare, values, half * sizeof(double));
	/* Without a branch, since on noise half of the processor's guesses would be wrong. */
	for (size_t to = 0; left < half && right < count; to++) {
		double a = spare[left], b = values[right];
		bool takes_right = b < a;

		values[to] = b < a ? b : a;
		right += takes_right;
		left += !takes_right;
	}
	memcpy(values + right - half + left, spare + left, (half - left) * sizeof(double));
}

/* The fits spend much of their time here. A general sort, with a call to compare, takes far longer.
 */
void
cells_sort(double *cells, size_t count)
{
	double on_stack[MOST_TO_MERGE_ON_STACK / 2];
	g_autofree double *on_heap =
		count > MOST_TO_MERGE_ON_STACK ? g_new(double, count / 2) : NULL;

	sort_by_merging(cells, count, on_heap ? on_heap : on_stack);
}

void
reals_sort(GArray *reals)
{
	cells_sort(reals_data(reals), reals->len);
}

double
quantile_of_sorted_cells(const double *cells, size_t count, double fraction)
{
	if (!count)
		return NAN;

	double rank = fraction * (double)(count - 1);
	size_t below = (size_t)rank, above = MIN(below + 1, count - 1);

	return cells[below] + (rank - (double)below) * (cells[above] - cells[below]);
}

double
quantile_of_sorted(const GArray *sorted, double fraction)
{
	return quantile_of_sorted_cells(reals_data(sorted), sorted->len, fraction);
}

double
median_of_cells(const double *cells, size_t count)
{
	double on_stack[MOST_TO_MERGE_ON_STACK];
	g_autofree double *on_heap = count > G_N_ELEMENTS(on_stack) ? g_new(double, count) : NULL;
	double *sorted = on_heap ? on_heap : on_stack;

	for (size_t i = 0; i < count; i++)
		sorted[i] = cells[i];
	cells_sort(sorted, count);
	return quantile_of_sorted_cells(sorted, count, 0.5);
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

double
log_gamma(double x)
{
	int sign;

	return lgamma_r(x, &sign);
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
	return exp(log_gamma(a + b) - log_gamma(a) - log_gamma(b) + a * log(x) + b * log1p(-x)) /
	       a / fraction;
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
	return exp(log_gamma((freedom + 1) / 2) - log_gamma(freedom / 2) -
		   (freedom + 1) / 2 * log1p(t * t / freedom)) /
	       sqrt(freedom * G_PI);
}

static double
solve_for_critical_value(double p, double freedom)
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

/* Solving takes a dozen p-values, and all the tests along a series ask the same. */
double
student_critical_value(double p, double freedom)
{
	static _Thread_local struct {
		double p, freedom, t;
	} last = { .p = NAN };

	if (p != last.p || freedom != last.freedom) {
		last.p = p;
		last.freedom = freedom;
		last.t = solve_for_critical_value(p, freedom);
	}
	return last.t;
}
