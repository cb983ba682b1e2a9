/* Two sets of runs compared by a t-test on the logarithms of their values. */
#include "framehouse/inference.h"

/* History counts for no more runs than this, so that a side's own scatter is still heard. */
#define MOST_BORROWED_FREEDOM 20

Estimate
estimate_of(const GArray *values, Noise history)
{
	const double *value = reals_data(values);
	Estimate estimate = { value[0], values->len > 1 ? 0 : NAN, values->len, 1, history };
	bool constant = true, positive = true;

	for (size_t i = 0; i < values->len; i++) {
		constant &= value[i] == value[0];
		positive &= value[i] > 0;
	}
	if (constant)
		return estimate;
	if (!positive) {
		estimate.mean = mean_of(values);
		estimate.deviation =
			estimate.mean != 0 ? sqrt(variance_of(values)) / fabs(estimate.mean) : NAN;
		return estimate;
	}

	g_autoptr(GArray) logs = reals_slice(values, 0, values->len);

	for (size_t i = 0; i < logs->len; i++)
		reals_data(logs)[i] = log(value[i]);
	estimate.mean = exp(mean_of(logs));
	estimate.deviation = sqrt(variance_of(logs));
	return estimate;
}

typedef struct {
	double variance, freedom;
} Uncertainty;

/* That of a side's mean, as a share of it. */
static Uncertainty
uncertainty_of(const Estimate *side, const Estimate *other)
{
	const Noise *history = &side->history;
	bool has_history = !isnan(history->of_builds);
	/* A lone run is taken to scatter as the other side's do. */
	const Estimate *scatter = side->runs > 1 || has_history ? side : other;
	double own_freedom = 0, own_squares = 0;

	if (!isnan(scatter->deviation)) {
		own_freedom = (double)scatter->runs - 1;
		own_squares = own_freedom * pow(fmax(scatter->deviation, LEAST_NOISE), 2);
	}
	if (!has_history && own_freedom <= 0)
		return (Uncertainty){ NAN, 0 };
	if (!has_history)
		return (Uncertainty){ own_squares / own_freedom / (double)side->runs, own_freedom };

	double borrowed = fmin(history->freedom, MOST_BORROWED_FREEDOM);
	double of_runs =
		(borrowed * pow(history->of_runs, 2) + own_squares) / (borrowed + own_freedom);

	return (Uncertainty){ pow(history->of_builds, 2) / (double)side->builds +
				      of_runs / (double)side->runs,
			      history->freedom };
}

static double
welch_freedom(Uncertainty a, Uncertainty b)
{
	return pow(a.variance + b.variance, 2) /
	       (pow(a.variance, 2) / a.freedom + pow(b.variance, 2) / b.freedom);
}

Difference
plain_difference(double base, double other)
{
	return (Difference){
		.amount = other - base,
		.percent = base != 0 ? 100 * (other - base) / fabs(base) : NAN,
		.low_pct = NAN,
		.high_pct = NAN,
		.p_value = NAN,
		.error = NAN,
		.freedom = NAN,
	};
}

/* Fills in the test of a change by the share @size. */
static void
add_test(Difference *difference, double size, double error, double freedom)
{
	double reach = student_critical_value(SIGNIFICANCE, freedom) * error;

	difference->error = error;
	difference->freedom = freedom;
	difference->p_value = student_p_value(size / error, freedom);
	difference->low_pct = 100 * (size - reach);
	difference->high_pct = 100 * (size + reach);
}

static void
add_logarithmic_test(Difference *difference, double size, double error, double freedom)
{
	add_test(difference, size, error, freedom);
	difference->low_pct = 100 * expm1(difference->low_pct / 100);
	difference->high_pct = 100 * expm1(difference->high_pct / 100);
}

Difference
logarithmic_difference(double base, double size, double error, double freedom)
{
	Difference difference = plain_difference(base, base * exp(size));

	add_logarithmic_test(&difference, size, error, freedom);
	return difference;
}

Difference
difference_between(const Estimate *base, const Estimate *other)
{
	Uncertainty a = uncertainty_of(base, other), b = uncertainty_of(other, base);
	Difference difference = plain_difference(base->mean, other->mean);
	bool logarithmic = base->mean > 0 && other->mean > 0;
	double scale = fabs(base->mean != 0 ? base->mean : other->mean);

	difference.borrowed = !isnan(base->history.of_builds) || !isnan(other->history.of_builds);
	if (isnan(a.variance + b.variance))
		return difference;
	if (scale == 0) {
		difference.p_value = 1;
		difference.low_pct = difference.high_pct = 0;
		return difference;
	}
	if (!logarithmic) {
		a.variance *= pow(base->mean / scale, 2);
		b.variance *= pow(other->mean / scale, 2);
	}

	/* Welch's degrees of freedom hold only if each side has an estimate of its own. */
	bool shared = difference.borrowed || base->runs == 1 || other->runs == 1;
	double freedom = shared ? fmin(a.freedom, b.freedom) : welch_freedom(a, b);
	double error = sqrt(a.variance + b.variance);

	if (logarithmic)
		add_logarithmic_test(&difference, log(other->mean) - log(base->mean), error,
				     freedom);
	else
		add_test(&difference, difference.amount / scale, error, freedom);
	if (base->mean == 0)
		difference.low_pct = difference.high_pct = NAN;
	return difference;
}

static int
compare_pointed_reals(const void *a, const void *b)
{
	double x = **(const double *const *)a, y = **(const double *const *)b;

	return COMPARE(x, y);
}

void
correct_p_values(GArray *p_values, size_t larger)
{
	g_autoptr(GPtrArray) ascending = g_ptr_array_new();
	double highest = 0;

	for (size_t i = 0; i < p_values->len; i++)
		if (!isnan(reals_data(p_values)[i]))
			g_ptr_array_add(ascending, &reals_data(p_values)[i]);
	g_ptr_array_sort(ascending, compare_pointed_reals);
	for (size_t i = 0; i < ascending->len; i++) {
		double *p = ascending->pdata[i];

		highest = fmax(highest, *p * (double)(larger + ascending->len - i));
		*p = fmin(highest, 1);
	}
}
