/*
 * The parsers, the order of versions, the spool, the sketch, Student's distribution, the statistics
 * of frames, and how often equal sides are called different.
 */
#include "noise.h"

#include "framehouse/inference.h"
#include "framehouse/spool.h"

static void
test_numbers(void)
{
	static const char *const bad_integers[] = {
		"", "1x", " 1", "1.0", "0x10", "9223372036854775808", "-9223372036854775808"
	};
	static const char *const bad_reals[] = { "",	  "1,5",   "nan", "inf",
						 "0x1p3", "1e999", "1 ",  "-" };
	int64_t integer;
	double real;

	g_assert_true(parse_integer("-9223372036854775807", &integer) && integer == -INT64_MAX);
	g_assert_true(parse_real("-2.5e3", &real) && real == -2500);
	g_assert_true(parse_duration("16.7ms", 1, &integer) && integer == 16700000);
	g_assert_true(parse_duration("2", NS_PER_SECOND, &integer) && integer == 2 * NS_PER_SECOND);
	g_assert_true(parse_size("1.5 MiB", 1, &real) && real == 1572864);
	g_assert_false(parse_size("-1", 1, &real) || parse_size("8 apples", 1, &real));
	g_assert_false(parse_duration("2 weeks", 1, &integer) ||
		       parse_duration("1e30s", 1, &integer));
	for (size_t i = 0; i < G_N_ELEMENTS(bad_integers); i++)
		g_assert_false(parse_integer(bad_integers[i], &integer));
	for (size_t i = 0; i < G_N_ELEMENTS(bad_reals); i++)
		g_assert_false(parse_real(bad_reals[i], &real));
}

static void
test_version_order(void)
{
	static const char *const ascending[] = { "9.9",	     "9.10~a",	  "9.10-devel",
						 "9.10-rc2", "9.10-rc10", "9.10",
						 "9.10.1",   "10",	  "99999999999999999999",
						 "b2",	     "b010" };

	for (size_t i = 0; i < G_N_ELEMENTS(ascending); i++) {
		for (size_t j = 0; j < G_N_ELEMENTS(ascending); j++) {
			int order = compare_versions(ascending[i], ascending[j]);

			g_assert_cmpint((order > 0) - (order < 0), ==, (i > j) - (i < j));
		}
	}
}

/* Some numbers are negated long after they were written, and others as they are read. */
static void
test_spool_keeps_amendments(void)
{
	static const int64_t counts[] = { 10, 32768, 32769, 300000 };

	for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
		g_autoptr(Spool) spool = spool_new();
		int64_t read;

		for (int64_t number = 0; number < counts[i]; number++) {
			spool_write(spool, &number, sizeof(number));
			if (number % 6 == 0)
				spool_amend(spool, (size_t)number / 2 * 8,
					    &(int64_t){ -number / 2 }, 8);
		}
		g_assert_true(spool_rewind(spool, NULL));
		for (int64_t number = 0; number < counts[i]; number++) {
			g_assert_true(spool_read(spool, &read, sizeof(read), NULL));
			if (number % 3 == 1)
				spool_amend(spool, (size_t)number * 8, &(int64_t){ -read }, 8);
		}
		g_assert_true(spool_rewind(spool, NULL));
		for (int64_t number = 0; number < counts[i]; number++) {
			bool amended =
				number % 3 == 1 || (number % 3 == 0 && 2 * number < counts[i]);

			g_assert_true(spool_read(spool, &read, sizeof(read), NULL));
			g_assert_cmpint(read, ==, amended ? -number : number);
		}
	}
}

static void
test_spool_gives_back_what_it_took(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (guint size = 1; size < 3000000; size *= 7) {
		g_autofree uint8_t *written = g_malloc(size), *read = g_malloc(size);
		g_autoptr(Spool) spool = spool_new();

		for (guint i = 0; i < size; i++)
			written[i] = (uint8_t)g_rand_int(random);
		for (guint done = 0, part; done < size; done += part) {
			part = (guint)g_rand_int_range(random, 0, (gint32)(size - done)) + 1;
			spool_write(spool, written + done, part);
		}
		for (int pass = 0; pass < 2; pass++) {
			guint done = 0;

			memset(read, 0, size);
			g_assert_true(spool_rewind(spool, NULL));
			for (guint part; !spool_at_end(spool); done += part) {
				part = (guint)g_rand_int_range(random, 0, (gint32)(size - done)) +
				       1;
				g_assert_true(spool_read(spool, read + done, part, NULL));
			}
			g_assert_cmpuint(done, ==, size);
			g_assert_true(memcmp(read, written, size) == 0);
		}
	}
}

static void
test_sketch_keeps_its_error_bound(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(2);

	for (int trial = 0; trial < 200; trial++) {
		g_autoptr(GArray) values = reals_new();
		Sketch parts[3] = { 0 }, whole = { 0 };
		double octaves = g_rand_double_range(random, 1, 36);

		for (int count = g_rand_int_range(random, 2, trial % 2 ? 60 : 3000); count > 0;
		     count--) {
			double value = floor(exp2(g_rand_double_range(random, 0, octaves))) - 1;

			reals_add(values, value);
			sketch_add(&parts[g_rand_int(random) % 3], (int64_t)value);
		}
		for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
			sketch_merge(&whole, &parts[i]);
			sketch_release(&parts[i]);
		}
		reals_sort(values);
		for (int percent = 0; percent <= 100; percent++) {
			double exact = quantile_of_sorted(values, percent / 100.0);

			g_assert_cmpfloat(
				fabs(sketch_quantile(&whole, percent / 100.0) - exact), <=,
				exact * (values->len > SKETCH_EXACT_VALUES ? 0.004 : 1e-12));
		}
		g_assert_cmpfloat_with_epsilon(sketch_deviation(&whole), sqrt(variance_of(values)),
					       1e-6 * (1 + mean_of(values)));
		sketch_release(&whole);
	}
}

/* From printed tables; with one degree of freedom the distribution is Cauchy's. */
static void
test_student(void)
{
	g_assert_cmpfloat_with_epsilon(student_critical_value(0.05, 1), 12.706, 1e-3);
	g_assert_cmpfloat_with_epsilon(student_critical_value(0.05, 4), 2.776, 1e-3);
	g_assert_cmpfloat_with_epsilon(student_critical_value(0.01, 30), 2.750, 1e-3);
	g_assert_cmpfloat_with_epsilon(student_critical_value(0.05, 1e5), 1.960, 1e-3);
	for (int t = 0; t < 50; t++)
		g_assert_cmpfloat_with_epsilon(student_p_value(t / 3.0, 1),
					       1 - 2 * atan(t / 3.0) / G_PI, 1e-10);
}

/* 198 frames of 10 ms, one of 50 and one of 30: the slowest 1% are two frames in 80 ms. */
static void
test_frame_statistics(void)
{
	g_autoptr(GArray) times = reals_new();

	for (int frame = 0; frame < 200; frame++)
		reals_add(times, frame == 40 ? 50e6 : frame == 120 ? 30e6 : 10e6);

	FrameStatistics statistics = frame_statistics(times);

	g_assert_cmpfloat_with_epsilon(statistics.fps, 200 / 2.06, 1e-9);
	g_assert_cmpfloat_with_epsilon(statistics.low_1pct_fps, 25, 1e-9);
	g_assert_cmpfloat_with_epsilon(statistics.stutter_pct, 100 * 0.08 / 2.06, 1e-9);
	g_assert_true(isnan(statistics.low_01pct_fps));
}

static void
test_frame_statistics_of_many(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(5);

	for (int round = 0; round < 200; round++) {
		g_autoptr(GArray) times = reals_new();
		int count = g_rand_int_range(random, 990, 3000), distinct = 1 << round % 16;
		int slowest = (count + 99) / 100;
		double slowest_ns = 0;

		for (int frame = 0; frame < count; frame++)
			reals_add(times, 1e6 + g_rand_int_range(random, 0, distinct));

		g_autoptr(GArray) sorted = reals_slice(times, 0, times->len);
		FrameStatistics statistics = frame_statistics(times);

		reals_sort(sorted);
		for (int frame = count - slowest; frame < count; frame++)
			slowest_ns += reals_data(sorted)[frame];
		g_assert_cmpfloat(statistics.median_ns, ==, quantile_of_sorted(sorted, 0.5));
		g_assert_cmpfloat(statistics.p90_ns, ==, quantile_of_sorted(sorted, 0.9));
		g_assert_cmpfloat(statistics.p99_ns, ==, quantile_of_sorted(sorted, 0.99));
		g_assert_cmpfloat(statistics.max_ns, ==, reals_data(sorted)[count - 1]);
		g_assert_cmpfloat(statistics.low_1pct_fps, ==, slowest * 1e9 / slowest_ns);
	}
}

static void
test_equal_sides_are_seldom_called_different(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	const int trials = 4000;
	int alarms = 0;

	for (int trial = 0; trial < trials; trial++) {
		Estimate sides[2];

		for (int side = 0; side < 2; side++) {
			g_autoptr(GArray) values = reals_new();

			for (int runs = g_rand_int_range(random, 1 + side, 6); runs > 0; runs--)
				reals_add(values, exp(normal(random, 0.03)));
			sides[side] = estimate_of(values, NO_HISTORY);
		}
		alarms += difference_between(&sides[0], &sides[1]).p_value < SIGNIFICANCE;
	}
	g_assert_cmpint(alarms, >, trials * 3 / 100);
	g_assert_cmpint(alarms, <, trials * 6 / 100);
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/numbers", test_numbers);
	g_test_add_func("/version-order", test_version_order);
	g_test_add_func("/spool/write", test_spool_gives_back_what_it_took);
	g_test_add_func("/spool/amend", test_spool_keeps_amendments);
	g_test_add_func("/sketch", test_sketch_keeps_its_error_bound);
	g_test_add_func("/student", test_student);
	g_test_add_func("/frame-statistics/few", test_frame_statistics);
	g_test_add_func("/frame-statistics/many", test_frame_statistics_of_many);
	g_test_add_func("/false-alarms", test_equal_sides_are_seldom_called_different);
	return g_test_run();
}
