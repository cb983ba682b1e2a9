/* Compares commits that were run in turns. */
#include "framehouse/bisection.h"
#include "framehouse/table.h"

/* One value in so many is left out at each end. */
#define TRIMMED_ONE_IN 6
/* A commit that takes turns with another has at most so many runs in a row. */
#define LONGEST_TURN 2

/* The Thue-Morse sequence, which has no period. */
bool
is_turn_of_second(size_t turn)
{
	return __builtin_parityl(turn);
}

static void
add_visits(GArray *visits, size_t commit, GArray *values_in_a_row)
{
	if (values_in_a_row->len > LONGEST_TURN) {
		g_array_append_vals(visits, &(Visit){ commit, median_of(values_in_a_row) }, 1);
		return;
	}
	for (size_t i = 0; i < values_in_a_row->len; i++)
		g_array_append_vals(visits, &(Visit){ commit, reals_data(values_in_a_row)[i] }, 1);
}

GArray *
visits_of(const GArray *commits, const GArray *values)
{
	GArray *visits = g_array_new(FALSE, FALSE, sizeof(Visit));

	for (size_t run = 0; run < commits->len;) {
		int64_t commit = integer_at(commits, run);
		g_autoptr(GArray) known = reals_new();

		for (; run < commits->len && integer_at(commits, run) == commit; run++)
			if (!isnan(reals_data(values)[run]))
				reals_add(known, reals_data(values)[run]);
		add_visits(visits, (size_t)commit, known);
	}
	return visits;
}

/* For Yuen's test, which outliers cannot blind. */
typedef struct {
	double mean;
	double variance, freedom; /* of that */
} Trimmed;

static Trimmed
trimmed(const GArray *values)
{
	size_t cut = values->len / TRIMMED_ONE_IN, end = values->len - cut;
	g_autoptr(GArray) sorted = reals_slice(values, 0, values->len);

	reals_sort(sorted);

	g_autoptr(GArray) kept = reals_slice(sorted, cut, end);
	double *cells = reals_data(sorted), freedom = (double)kept->len - 1;

	for (size_t i = 0; i < sorted->len; i++)
		cells[i] = CLAMP(cells[i], cells[cut], cells[end - 1]);
	return (Trimmed){ mean_of(kept),
			  variance_of(sorted) * (sorted->len - 1) / (kept->len * freedom),
			  freedom };
}

double
trimmed_mean(const GArray *values)
{
	return trimmed(values).mean;
}

/* Takes the test in place of the one that @change has, if it is the sharper. */
static void
offer_test(PairedChange *change, Trimmed difference, double least_noise)
{
	double error =
		fmax(sqrt(difference.variance), least_noise * sqrt(2 / (double)change->pairs));
	/* Having two tests to choose from doubles what chance can do. */
	double p_value = 2 * student_p_value(difference.mean / error, difference.freedom);

	if (isnan(change->p_value) || p_value < change->p_value) {
		change->size = difference.mean;
		change->error = error;
		change->p_value = p_value;
	}
}

/* Pairs cancel a drift of the machine. Without one, the sides tell the noise twice as well. */
static PairedChange
test_pairs(const GArray *firsts, const GArray *seconds, double least_noise)
{
	PairedChange change = { firsts->len, NAN, NAN, NAN, NAN };
	g_autoptr(GArray) differences = reals_new();

	if (change.pairs < 2)
		return change;
	for (size_t i = 0; i < change.pairs; i++)
		reals_add(differences, reals_data(seconds)[i] - reals_data(firsts)[i]);

	Trimmed one = trimmed(firsts), other = trimmed(seconds);

	change.base = one.mean;
	offer_test(&change, trimmed(differences), least_noise);
	offer_test(&change,
		   (Trimmed){ other.mean - one.mean, one.variance + other.variance,
			      one.freedom + other.freedom },
		   least_noise);
	return change;
}

PairedChange
compare_in_turns(const GArray *visits, size_t one, size_t other, double least_noise)
{
	g_autoptr(GArray) firsts = reals_new(), seconds = reals_new();

	for (size_t i = 1; i < visits->len; i++) {
		const Visit *earlier = &g_array_index(visits, Visit, i - 1), *later = earlier + 1;
		const Visit *first = earlier->commit == one ? earlier : later;
		const Visit *second = first == earlier ? later : earlier;

		if (first->commit != one || second->commit != other)
			continue;
		reals_add(firsts, first->value);
		reals_add(seconds, second->value);
		i++;
	}
	return test_pairs(firsts, seconds, least_noise);
}
