/*
 * Each series is regressed on its siblings. The weights come from the changes between one build and
 * the next, in which a step is a single outlier. They are applied to what the siblings leave around
 * their own levels, so that one's step does not pass into another.
 */
#include "segments.h"

#include "framehouse/siblings.h"

#define LEAST_BUILDS 12
/* The siblings must remove a tenth of the noise, in builds that the weights were not fitted to. */
#define MOST_NOISE_LEFT 0.9
#define CLIPPED_AT 2.5
#define LONGEST_JUMP 2
#define LEAST_RIDGE 0.002

typedef struct {
	const Matrix *series;
	double *scales;	 /* the deviation of each series' jumps */
	Matrix *jumps;	 /* build by series, in those units; 0 where unknown */
	Matrix *weights; /* series by sibling; zeros for one that is not helped */
	bool *helped;
} Family;

static void
measure_jumps(Family *family)
{
	const Matrix *series = family->series;

	family->jumps = matrix_new(series->columns - 1, series->rows);
	for (size_t k = 0; k < series->rows; k++) {
		const double *values = matrix_row(series, k);
		g_autoptr(GArray) known = matrix_row_values(series, k);

		family->scales[k] = fmax(successive_noise(known), LEAST_NOISE) * G_SQRT2;
		for (size_t build = 0; build < family->jumps->rows; build++)
			matrix_row(family->jumps, build)[k] =
				(values[build + 1] - values[build]) / family->scales[k];
	}
}

/*
 * Clips what each jump has beyond that of its build. Gives the variance of that, for each series.
 */
static double *
clip_jumps(Matrix *jumps)
{
	g_autofree double *common = g_new0(double, jumps->rows);
	double *variances = g_new0(double, jumps->columns);

	for (size_t build = 0; build < jumps->rows; build++) {
		g_autoptr(GArray) known = matrix_row_values(jumps, build);

		if (known->len > 2)
			common[build] = median_of(known);
		for (size_t k = 0; k < jumps->columns; k++)
			matrix_row(jumps, build)[k] -= common[build];
	}
	for (size_t k = 0; k < jumps->columns; k++) {
		g_autoptr(GArray) own = matrix_column_values(jumps, k);
		double deviation = fmax(robust_deviation(own), 0.02),
		       limit = CLIPPED_AT * deviation;

		variances[k] = deviation * deviation;
		for (size_t build = 0; build < jumps->rows; build++) {
			double *jump = &matrix_row(jumps, build)[k];

			*jump = isnan(*jump) ? 0 : common[build] + CLAMP(*jump, -limit, limit);
		}
	}
	return variances;
}

/* One very bad day must not decide the weights. */
static void
shorten_long_jumps(Matrix *jumps)
{
	for (size_t build = 0; build < jumps->rows; build++) {
		double *jump = matrix_row(jumps, build);
		double length =
			sqrt(dot_product(jump, jump, jumps->columns) / (double)jumps->columns);

		for (size_t k = 0; k < jumps->columns && length > LONGEST_JUMP; k++)
			jump[k] *= LONGEST_JUMP / length;
	}
}

/*
 * With P the inverse of the ridged covariance and j a build's jumps, series k is left with
 * (P j)[k] / P[k][k]. Had that build not been among the n that were fitted, it would be left with
 * that over 1 - h, where h = (j' P j - (P j)[k]^2 / P[k][k]) / n.
 */
static bool
siblings_help(const Family *family, const Matrix *precision, const Matrix *products, size_t k)
{
	const Matrix *jumps = family->jumps;
	double diagonal = matrix_row(precision, k)[k];
	g_autoptr(GArray) before = reals_new(), after = reals_new();

	for (size_t build = 0; build < jumps->rows; build++) {
		const double *jump = matrix_row(jumps, build),
			     *product = matrix_row(products, build);
		double leverage = (dot_product(jump, product, jumps->columns) -
				   pow(product[k], 2) / diagonal) /
				  (double)jumps->rows;

		if (jump[k] == 0)
			continue;
		reals_add(before, jump[k]);
		reals_add(after, product[k] / diagonal / (1 - leverage));
	}
	/* The fewer the builds, the more of a gain may be chance. */
	return before->len >= LEAST_BUILDS &&
	       robust_deviation(after) <= fmin(MOST_NOISE_LEFT, 1 - 1.5 / sqrt(before->len)) *
						  robust_deviation(before);
}

/* Returns whether any series is helped. */
static bool
find_weights(Family *family)
{
	const size_t count = family->jumps->columns;
	g_autofree double *ridges = clip_jumps(family->jumps);
	bool any = false;

	shorten_long_jumps(family->jumps);

	g_autoptr(Matrix) precision = matrix_second_moments(family->jumps);

	for (size_t k = 0; k < count; k++)
		matrix_row(precision, k)[k] += ridges[k] + LEAST_RIDGE;
	matrix_invert(precision);

	g_autoptr(Matrix) products = matrix_row_products(family->jumps, precision);

	for (size_t k = 0; k < count; k++) {
		const double *row = matrix_row(precision, k);

		family->helped[k] = siblings_help(family, precision, products, k);
		any |= family->helped[k];
		for (size_t other = 0; other < count && family->helped[k]; other++)
			if (other != k)
				matrix_row(family->weights, k)[other] = -row[other] / row[k] *
									family->scales[k] /
									family->scales[other];
	}
	return any;
}

/* Sets what series @k leaves around its levels in @rests, which is build by series. */
static void
update_rests(const Family *family, size_t k, const double *shared, double caution, Matrix *rests)
{
	const double *values = matrix_row(family->series, k);
	g_autoptr(GArray) own = reals_new();
	double noise;

	for (size_t build = 0; build < rests->rows; build++)
		if (!isnan(values[build]))
			reals_add(own, values[build] - shared[build]);

	g_autoptr(GArray) segments = find_segments(own, LEAST_NOISE, caution, &noise);
	g_autoptr(GArray) residuals = segment_residuals(own, segments, INFINITY);

	for (size_t build = 0, next = 0; build < rests->rows; build++)
		if (!isnan(values[build]))
			matrix_row(rests, build)[k] = reals_data(residuals)[next++] + shared[build];
}

static void
predict(const Family *family, size_t k, const Matrix *rests, double *shared)
{
	for (size_t build = 0; build < rests->rows; build++)
		shared[build] = dot_product(matrix_row(family->weights, k),
					    matrix_row(rests, build), rests->columns);
}

/* At first only the plainest steps are taken out, since the others may be shared noise. */
static void
predict_all(const Family *family, Matrix *shared)
{
	static const double cautions[] = { 4, 2, 1 };
	g_autoptr(Matrix) rests = matrix_new(shared->columns, shared->rows);

	for (size_t k = 0; k < shared->rows; k++)
		update_rests(family, k, matrix_row(shared, k), 2, rests);
	for (size_t round = 0; round < G_N_ELEMENTS(cautions); round++) {
		for (size_t k = 0; k < shared->rows; k++) {
			predict(family, k, rests, matrix_row(shared, k));
			update_rests(family, k, matrix_row(shared, k), cautions[round], rests);
		}
	}
	for (size_t k = 0; k < shared->rows; k++)
		predict(family, k, rests, matrix_row(shared, k));
}

Matrix *
shared_noise(const Matrix *series)
{
	Matrix *shared = matrix_new(series->rows, series->columns);
	g_autoptr(Matrix) weights = matrix_new(series->rows, series->rows);
	g_autofree double *scales = g_new(double, series->rows);
	g_autofree bool *helped = g_new0(bool, series->rows);
	Family family = {
		.series = series, .scales = scales, .weights = weights, .helped = helped
	};

	if (series->rows > 1 && series->columns > LEAST_BUILDS) {
		measure_jumps(&family);
		if (find_weights(&family))
			predict_all(&family, shared);
		g_free(family.jumps);
	}
	for (size_t k = 0; k < series->rows; k++)
		for (size_t build = 0; build < series->columns && !helped[k]; build++)
			matrix_row(shared, k)[build] = NAN;
	return shared;
}
