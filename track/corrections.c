/*
 * The tests of one build against the one before are corrected together, on all devices. So a fit of
 * one series can change any verdict. Nearly all corrected p-values are 1, for which series_points
 * has the verdict; only the others are read and stored.
 */
#include "update.h"

#include "framehouse/verdict.h"

/*
 * Holm's method multiplies the k-th smallest of n p-values by n - k + 1. Within the first half, one
 * that is over 2/n therefore becomes 1, as do all after it.
 */
#define USUAL_REACH 2

/* The p-values up to @reach over the number of tests, by build and then ascending. */
static Table *
read_smallest(Store *store, const GArray *builds, int64_t reach, GError **error)
{
	return store_query(store, "track/corrections:smallest",
			   BIND({ "builds", integer_list_value(builds) },
				{ "reach", real_value((double)reach) }),
			   error);
}

static Verdict
verdict_of_row(const Table *tests, size_t row, double corrected_p)
{
	Criteria criteria = { .threshold_pct = table_real(tests, row, "threshold_pct") };
	Difference difference = plain_difference(table_real(tests, row, "base_mean"),
						 table_real(tests, row, "mean"));

	better_from_name(table_text(tests, row, "better"), &criteria.better);
	difference.low_pct = table_real(tests, row, "low_pct");
	difference.high_pct = table_real(tests, row, "high_pct");
	return verdict_of(&criteria, &difference, corrected_p);
}

static void
correct_rows(const Table *tests, size_t first, size_t end, Table *corrections)
{
	g_autoptr(GArray) p_values = reals_new();

	for (size_t row = first; row < end; row++)
		reals_add(p_values, table_real(tests, row, "p_value"));
	correct_p_values(p_values, (size_t)table_integer(tests, first, "tests") - p_values->len);
	for (size_t row = first; row < end; row++) {
		double p = reals_data(p_values)[row - first];

		if (p < 1)
			table_add_row(corrections,
				      ROW(*table_cell(tests, row, "build_id"),
					  *table_cell(tests, row, "series_id"), real_value(p),
					  text_value(verdict_name(verdict_of_row(tests, row, p)))));
	}
}

static bool
correct_whole_build(Store *store, int64_t build, int64_t count, Table *corrections, GError **error)
{
	g_autoptr(GArray) one = integers_of_one(build);
	g_autoptr(Table) tests = read_smallest(store, one, count, error);

	if (!tests)
		return false;
	correct_rows(tests, 0, tests->rows, corrections);
	return true;
}

bool
correct_tests(Store *store, const GArray *builds, GError **error)
{
	g_autoptr(Table) tests = read_smallest(store, builds, USUAL_REACH, error);
	g_autoptr(Table) corrections = table_new("build_id series_id p_value verdict");

	if (!tests)
		return false;
	for (size_t first = 0, end; first < tests->rows; first = end) {
		int64_t count = table_integer(tests, first, "tests");

		end = table_end_of_group(tests, first, "build_id");

		int64_t read = (int64_t)(end - first);

		if (read == count || read <= count / USUAL_REACH)
			correct_rows(tests, first, end, corrections);
		else if (!correct_whole_build(store, table_integer(tests, first, "build_id"), count,
					      corrections, error))
			return false;
	}
	return store_execute(store, "track/corrections:forget",
			     BIND({ "builds", integer_list_value(builds) }), error) &&
	       store_load_table(store, "corrected_tests", corrections, error);
}
