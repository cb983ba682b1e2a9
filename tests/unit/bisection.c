/* Whole bisections of made-up levels, in noise that is heavy-tailed and drifts. */
#include "noise.h"

#include "framehouse/bisection.h"
#include "framehouse/table.h"

#define COMMITS 32
#define BUDGET 100
#define TRIALS 200
#define RUNS_OF_ENDS 12

typedef struct {
	double levels[COMMITS];
	bool skipped[COMMITS];
	double noise, mood;
	double rhythm; /* added to every other run, once the ends are done */
	size_t liar;   /* a commit whose first runs are at the other end's level, or 0 */
	int lies;
	GRand *random;
	GArray *commits, *values;
} Trial;

static void
step_at(Trial *trial, size_t first, double size)
{
	for (size_t commit = first; commit < COMMITS; commit++)
		trial->levels[commit] += size;
}

static void
run(Trial *trial, size_t commit)
{
	double wildness = g_rand_double(trial->random) < 0.05 ? 5 : 1;
	double level = trial->levels[commit];

	g_assert_false(trial->skipped[commit]);
	if (commit == trial->liar && trial->lies-- > 0)
		level = trial->levels[COMMITS - 1] - level;
	if (trial->commits->len >= RUNS_OF_ENDS && trial->commits->len % 2)
		level += trial->rhythm;
	trial->mood += normal(trial->random, trial->noise / 3);
	integers_add(trial->commits, (int64_t)commit);
	reals_add(trial->values,
		  level + trial->mood + normal(trial->random, wildness * trial->noise));
}

static Bearing
bisect(Trial trial, guint32 seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	g_autoptr(GArray) commits = trial.commits = integers_new(),
			  values = trial.values = reals_new();

	trial.random = random;
	for (size_t turn = 0; turn < RUNS_OF_ENDS; turn++)
		run(&trial, is_turn_of_second(turn) ? COMMITS - 1 : 0);
	for (;;) {
		g_autoptr(GArray) visits = visits_of(commits, values);
		Bearing bearing = take_bearing(visits, commits->len, trial.skipped, COMMITS);

		if (bearing.current == bearing.step_count || commits->len == BUDGET)
			return bearing;
		run(&trial, bearing.next);
	}
}

static bool
blames(const Bracket *step, size_t before, size_t after)
{
	return step->confirmed && step->before == before && step->after == after;
}

static void
test_one_step(void)
{
	int right = 0, wrong = 0;

	for (guint32 seed = 0; seed < TRIALS; seed++) {
		Trial trial = { .noise = 0.05 };
		size_t guilty = 1 + seed % (COMMITS - 1);

		step_at(&trial, guilty, seed % 2 ? 0.2 : -0.2);

		Bearing found = bisect(trial, seed);

		if (found.step_count == 1 && blames(&found.steps[0], guilty - 1, guilty))
			right++;
		else
			wrong += found.steps[0].confirmed;
	}
	g_test_message("%d right and %d wrong of %d", right, wrong, TRIALS);
	g_assert_cmpint(right, >=, TRIALS * 95 / 100);
	g_assert_cmpint(wrong, <=, TRIALS / 100);
}

/* As if the ends had seemed to differ by chance. */
static void
test_no_step(void)
{
	int blamed = 0;

	for (guint32 seed = 0; seed < TRIALS; seed++)
		blamed += bisect((Trial){ .noise = 0.05 }, seed).steps[0].confirmed;
	g_test_message("%d blamed of %d", blamed, TRIALS);
	g_assert_cmpint(blamed, <=, TRIALS * 3 / 100);
}

static void
test_a_wrong_turn_is_taken_back(void)
{
	for (guint32 seed = 0; seed < 20; seed++) {
		Trial trial = { .noise = 0.01, .liar = 15, .lies = 1 };
		size_t guilty = seed % 2 ? 5 : 27;

		step_at(&trial, guilty, 0.2);

		Bearing found = bisect(trial, seed);

		g_assert_cmpuint(found.step_count, ==, 1);
		g_assert_true(blames(&found.steps[0], guilty - 1, guilty));
	}
}

/* As when a scheduler gives the runs to a fast and a slow core in turns. */
static void
test_a_rhythm_is_not_taken_for_a_step(void)
{
	int wrong = 0;

	for (guint32 seed = 0; seed < TRIALS; seed++) {
		Trial trial = { .noise = 0.03, .rhythm = seed % 2 ? 0.25 : -0.25 };
		size_t guilty = 1 + seed % (COMMITS - 1);

		step_at(&trial, guilty, 0.2);

		Bearing found = bisect(trial, seed);

		wrong += found.steps[0].confirmed && !blames(&found.steps[0], guilty - 1, guilty);
	}
	g_test_message("%d wrong of %d", wrong, TRIALS);
	g_assert_cmpint(wrong, <=, TRIALS * 3 / 100);
}

static void
test_two_steps(void)
{
	int right = 0;

	for (guint32 seed = 0; seed < TRIALS; seed++) {
		Trial trial = { .noise = 0.015 };
		size_t first = 1 + seed % 13, second = first + 1 + seed % 17;
		double share = 0.3 + 0.1 * (seed % 5);

		step_at(&trial, first, 0.4 * share);
		step_at(&trial, second, 0.4 * (1 - share));

		Bearing found = bisect(trial, seed);

		right += blames(&found.steps[0], first - 1, first) &&
			 blames(&found.steps[1], second - 1, second);
	}
	g_test_message("%d right of %d", right, TRIALS);
	g_assert_cmpint(right, >=, TRIALS * 90 / 100);
}

static void
test_skipped_commits_leave_a_range(void)
{
	Trial trial = { .noise = 0.01 };

	step_at(&trial, 14, 0.2);
	for (size_t commit = 12; commit < 18; commit++)
		trial.skipped[commit] = true;

	Bearing found = bisect(trial, 1);

	g_assert_true(blames(&found.steps[0], 11, 18));
}

/* SciPy's ttest_ind(bad, good, trim=1/6) gives t = 6.2687 on 6 degrees of freedom, p = 7.6550e-4.
 */
static void
test_the_test_of_two_commits(void)
{
	static const double good[] = { 10, 12, 11, 30, 9, 10.5 },
			    bad[] = { 17, 15, 16, 14, 18, 16.5 };
	g_autoptr(GArray) commits = integers_new(), values = reals_new();

	for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
		integers_add(commits, 0);
		reals_add(values, good[i]);
		integers_add(commits, 1);
		reals_add(values, bad[i]);
	}

	g_autoptr(GArray) visits = visits_of(commits, values);
	PairedChange change = compare_in_turns(visits, 0, 1, 0);

	g_assert_cmpuint(change.pairs, ==, 6);
	g_assert_cmpfloat_with_epsilon(change.size, 16.125 - 10.875, 1e-12);
	g_assert_cmpfloat_with_epsilon(change.size / change.error, 6.2687, 1e-4);
	g_assert_cmpfloat_with_epsilon(change.p_value, 2 * 7.6550e-4, 1e-7);
}

int
main(int count, char **words)
{
	g_test_init(&count, &words, NULL);
	g_test_set_nonfatal_assertions();
	g_test_add_func("/bisection/one-step", test_one_step);
	g_test_add_func("/bisection/no-step", test_no_step);
	g_test_add_func("/bisection/wrong-turn", test_a_wrong_turn_is_taken_back);
	g_test_add_func("/bisection/rhythm", test_a_rhythm_is_not_taken_for_a_step);
	g_test_add_func("/bisection/two-steps", test_two_steps);
	g_test_add_func("/bisection/skipped", test_skipped_commits_leave_a_range);
	g_test_add_func("/bisection/test-of-two-commits", test_the_test_of_two_commits);
	return g_test_run();
}
