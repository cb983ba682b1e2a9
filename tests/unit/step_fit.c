/* The fits, on series whose steps are known. */
#include "../../base/stats/segments.h"
#include "noise.h"

#include "framehouse/joint_fit.h"
#include "framehouse/siblings.h"

static GPtrArray *
builds_of(const double *values, size_t count)
{
	GPtrArray *builds = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

	for (size_t i = 0; i < count; i++)
		g_ptr_array_add(builds, g_array_append_vals(reals_new(), &values[i], 1));
	return builds;
}

static GArray *
steps_in(const double *values, size_t count, double threshold_pct)
{
	g_autoptr(GPtrArray) builds = builds_of(values, count);

	return fit_steps(&(FitRequest){ builds, threshold_pct, 1 }).steps;
}

static void
test_noise_is_not_raised_by_steps(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autoptr(GArray) values = reals_new();

	for (int i = 0; i < 20000; i++)
		reals_add(values, floor(i / 500.0) * 100 + normal(random, 3));
	g_assert_cmpfloat_with_epsilon(successive_noise(values), 3, 0.1);
}

static void
test_steps_outliers_and_undoing(void)
{
	double values[30];

	for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
		values[i] = (i >= 10 && i < 20 ? 12 : 10) + 0.01 * sin(2.0 * (double)i);
	values[4] = 30;

	g_autoptr(GArray) steps = steps_in(values, G_N_ELEMENTS(values), 1);
	g_autoptr(GArray) large = steps_in(values, G_N_ELEMENTS(values), 25);
	const Step *step = &g_array_index(steps, Step, 0);

	g_assert_cmpuint(steps->len, ==, 2);
	g_assert_cmpuint(step[0].at, ==, 10);
	g_assert_cmpfloat_with_epsilon(step[0].before, 10, 0.01);
	g_assert_cmpfloat_with_epsilon(step[0].after, 12, 0.01);
	g_assert_cmpuint(step[0].undone_at, ==, 20);
	g_assert_cmpuint(step[1].undone_at, ==, 0);
	g_assert_cmpuint(large->len, ==, 0);
}

static void
test_a_step_needs_two_builds(void)
{
	static const double values[] = { 10, 10.01, 9.99, 10, 10, 20, 20 };
	g_autoptr(GArray) one = steps_in(values, 6, 1), two = steps_in(values, 7, 1);

	g_assert_cmpuint(one->len, ==, 0);
	g_assert_cmpuint(two->len, ==, 1);
}

static void
test_a_given_step_replaces_its_neighbour(void)
{
	static const double values[] = { 10, 10, 10, 10, 12, 12, 12, 12, 12 };
	g_autoptr(GPtrArray) builds = builds_of(values, G_N_ELEMENTS(values));
	g_autoptr(GArray) given = integers_of_one(5);
	g_autoptr(GArray) steps = fit_steps(&(FitRequest){ builds, 1, 1, NULL, given }).steps;

	g_assert_cmpuint(steps->len, ==, 1);
	g_assert_cmpuint(g_array_index(steps, Step, 0).at, ==, 5);
}

static void
test_an_inverse_undoes_its_matrix(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	g_autoptr(Matrix) samples = matrix_new(40, 7);

	for (size_t i = 0; i < samples->rows * samples->columns; i++)
		samples->cells[i] = normal(random, 1);

	g_autoptr(Matrix) matrix = matrix_second_moments(samples),
			  inverse = matrix_second_moments(samples);

	matrix_invert(inverse);

	g_autoptr(Matrix) product = matrix_row_products(matrix, inverse);

	for (size_t i = 0; i < product->rows; i++)
		for (size_t j = 0; j < product->columns; j++)
			g_assert_cmpfloat_with_epsilon(matrix_row(product, i)[j], i == j, 1e-9);
}

enum {
	FEATURES = 6,
	BUILDS = 20,
	RUNS = 3,
};

/* Runs that vary by 30% as a whole and by 1% in each feature. Each feature is a suspect. */
static JointFit *
fit_runs(double (*change)(size_t build, size_t run, size_t feature), size_t fitted)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	g_autoptr(Matrix) runs = matrix_new((size_t)BUILDS * RUNS, FEATURES),
			  suspects = matrix_new(FEATURES, FEATURES);
	g_autoptr(GArray) builds = integers_new();

	for (size_t run = 0; run < runs->rows; run++) {
		double slowness = normal(random, 0.3);

		for (size_t i = 0; i < FEATURES; i++)
			matrix_row(runs, run)[i] =
				slowness + normal(random, 0.01) + change(run / RUNS, run % RUNS, i);
	}
	for (int64_t build = 0; build <= BUILDS; build++)
		integers_add(builds, build * RUNS);
	for (size_t i = 0; i < FEATURES; i++)
		matrix_row(suspects, i)[i] = 1;
	return fit_jointly(&(Panel){ runs, builds, suspects }, fitted);
}

static double
two_steps_and_a_gap(size_t build, size_t run, size_t feature)
{
	if (feature == 0 && build == 3 && run > 0)
		return NAN;
	if (feature == 1 && build >= 8)
		return 0.2;
	return feature == 4 && build >= 9 ? -0.3 : 0;
}

static void
test_joint_steps_go_to_their_own_suspects(void)
{
	g_autoptr(JointFit) fit = fit_runs(two_steps_and_a_gap, BUILDS);
	const JointStep *step = &g_array_index(joint_fit_steps(fit), JointStep, 0);

	g_assert_cmpuint(joint_fit_steps(fit)->len, ==, 2);
	g_assert_true(step[0].suspect == 1 && step[0].at == 8 && step[0].moves_floor);
	g_assert_true(step[1].suspect == 4 && step[1].at == 9 && step[1].moves_floor);
	g_assert_cmpfloat_with_epsilon(step[0].size, 0.2, 0.02);
	g_assert_cmpfloat_with_epsilon(step[1].size, -0.3, 0.02);
}

static double
slow_state(size_t build, size_t run, size_t feature)
{
	return feature == 2 && build >= 10 && !(build == 14 && run == 0) ? 0.5 : 0;
}

static void
test_one_fast_run_shows_a_slow_state(void)
{
	g_autoptr(JointFit) fit = fit_runs(slow_state, BUILDS);

	g_assert_cmpuint(joint_fit_steps(fit)->len, ==, 1);
	g_assert_false(g_array_index(joint_fit_steps(fit), JointStep, 0).moves_floor);
}

static double
change_in_last(size_t build, G_GNUC_UNUSED size_t run, size_t feature)
{
	return feature == 3 && build == BUILDS - 1 ? 1 : 0;
}

static void
test_a_change_in_the_last_build_does_not_leak(void)
{
	g_autoptr(JointFit) fit = fit_runs(change_in_last, BUILDS - 1);
	g_autoptr(GArray) changes = joint_fit_compare_last(fit, 8);

	for (size_t i = 0; i < FEATURES; i++)
		g_assert_cmpfloat_with_epsilon(g_array_index(changes, JointChange, i).size, i == 3,
					       0.03);
}

/* Five series of 80 builds, of which the first @shifted rise by @size halfway. */
static Matrix *
family(double shared_deviation, size_t shifted, double size, double *moods)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(4);
	Matrix *series = matrix_new(5, 80);

	for (size_t build = 0; build < series->columns; build++) {
		moods[build] = normal(random, shared_deviation);
		for (size_t k = 0; k < series->rows; k++)
			matrix_row(series, k)[build] = moods[build] + normal(random, 0.01) +
						       (k < shifted && build >= 40 ? size : 0);
	}
	return series;
}

static void
test_siblings_predict_only_what_they_share(void)
{
	double moods[80];
	g_autoptr(Matrix) apart = family(0, 0, 0, moods), unhelped = shared_noise(apart);
	g_autoptr(Matrix) together = family(0.1, 1, 0.5, moods), shared = shared_noise(together);
	g_autoptr(GArray) misses = reals_new();

	for (size_t k = 0; k < apart->rows; k++)
		g_assert_true(isnan(matrix_row(unhelped, k)[0]));
	for (size_t build = 0; build < shared->columns; build++)
		reals_add(misses, matrix_row(shared, 1)[build] - moods[build]);
	g_assert_cmpfloat(sqrt(variance_of(misses)), <, 0.015);
}

static void
test_a_shift_takes_nearly_all_series(void)
{
	double moods[80];
	g_autoptr(Matrix) three = family(0.01, 3, 0.2, moods), four = family(0.01, 4, 0.2, moods);
	g_autoptr(GArray) of_three = find_shifts(three), of_four = find_shifts(four);

	g_assert_cmpuint(of_three->len, ==, 0);
	g_assert_cmpuint(of_four->len, ==, 1);
	g_assert_cmpuint(g_array_index(of_four, Shift, 0).at, ==, 40);
	g_assert_cmpfloat_with_epsilon(g_array_index(of_four, Shift, 0).size, 0.2, 0.02);
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/fit/noise", test_noise_is_not_raised_by_steps);
	g_test_add_func("/fit/steps", test_steps_outliers_and_undoing);
	g_test_add_func("/fit/two-builds", test_a_step_needs_two_builds);
	g_test_add_func("/fit/given", test_a_given_step_replaces_its_neighbour);
	g_test_add_func("/matrix/inverse", test_an_inverse_undoes_its_matrix);
	g_test_add_func("/joint/steps", test_joint_steps_go_to_their_own_suspects);
	g_test_add_func("/joint/slow-state", test_one_fast_run_shows_a_slow_state);
	g_test_add_func("/joint/last", test_a_change_in_the_last_build_does_not_leak);
	g_test_add_func("/siblings/noise", test_siblings_predict_only_what_they_share);
	g_test_add_func("/siblings/shift", test_a_shift_takes_nearly_all_series);
	return g_test_run();
}
