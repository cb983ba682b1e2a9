/*
 * Weighs every story of where the steps are by how well it explains the changes from one visit to
 * the next. Nothing is ever ruled out, so a later visit can overturn a wrong turn.
 */
#include "step_odds.h"

#include "segments.h"

/* Levels are counted in such parts of the whole change. */
#define QUARTERS 4
#define PRIOR_OF_TWO_STEPS 0.1

/* Noise has the heavy tails of Student's t, so that no one run decides much. */
#define TAIL_FREEDOM 4
/* On average a visit is in 4/3 changes between commits, which together must count for one. */
#define WEIGHT_OF_CHANGE 0.75
/* Builds differ a little by themselves, and a level may lie between two quarters. */
#define LEAST_NOISE_SHARE 0.15

typedef struct {
	size_t from, to; /* places among the measured commits */
	double amount;
	double fits[2 * QUARTERS + 1]; /* as logarithms, if the level moved by -4 to 4 quarters */
} Change;

/* One step has both gaps the same. */
typedef struct {
	size_t gaps[MOST_BISECTED_STEPS];
	int first_quarters; /* the size of the first step */
	double score;	    /* a logarithm */
} Story;

static int
level_at(const Story *story, size_t place)
{
	if (place > story->gaps[1])
		return QUARTERS;
	return place > story->gaps[0] ? story->first_quarters : 0;
}

static int
quarters_moved(const Story *story, const Change *change)
{
	return level_at(story, change->to) - level_at(story, change->from);
}

static double
fit_of(const StepOdds *odds, double residual)
{
	return -WEIGHT_OF_CHANGE * (TAIL_FREEDOM + 1) / 2 *
	       log1p(pow(residual / odds->noise, 2) / TAIL_FREEDOM);
}

double
evidence_of_one_change(const StepOdds *odds, double size)
{
	return -fit_of(odds, size);
}

static GArray *
changes_of(const GArray *visits, const GArray *measured)
{
	GArray *changes = g_array_new(FALSE, FALSE, sizeof(Change));

	for (size_t i = 1; i < visits->len; i++) {
		const Visit *from = &g_array_index(visits, Visit, i - 1), *to = from + 1;
		Change change = { integers_count_below(measured, (int64_t)from->commit),
				  integers_count_below(measured, (int64_t)to->commit),
				  to->value - from->value };

		g_array_append_val(changes, change);
	}
	return changes;
}

/* Every commit is as likely as any other, so a gap is as likely as it is wide. */
static double
share_of_gap(const GArray *measured, size_t gap)
{
	return (double)(integer_at(measured, gap + 1) - integer_at(measured, gap)) /
	       (double)integer_at(measured, measured->len - 1);
}

static void
add_story(GArray *stories, Story story, double prior, const GArray *changes)
{
	story.score = log(prior);
	for (size_t i = 0; i < changes->len; i++) {
		const Change *change = &g_array_index(changes, Change, i);

		story.score += change->fits[QUARTERS + quarters_moved(&story, change)];
	}
	g_array_append_val(stories, story);
}

static GArray *
score_stories(const StepOdds *odds, GArray *changes)
{
	GArray *stories = g_array_new(FALSE, FALSE, sizeof(Story));
	size_t gaps = odds->measured->len - 1;

	for (size_t i = 0; i < changes->len; i++) {
		Change *change = &g_array_index(changes, Change, i);

		for (int moved = -QUARTERS; moved <= QUARTERS; moved++)
			change->fits[QUARTERS + moved] =
				fit_of(odds, change->amount - odds->size * moved / QUARTERS);
	}
	for (size_t first = 0; first < gaps; first++) {
		double share = share_of_gap(odds->measured, first);

		add_story(stories, (Story){ { first, first } }, (1 - PRIOR_OF_TWO_STEPS) * share,
			  changes);
		for (size_t second = first + 1; second < gaps; second++) {
			double prior = PRIOR_OF_TWO_STEPS * 2 * share *
				       share_of_gap(odds->measured, second) / (QUARTERS - 1);

			for (int quarters = 1; quarters < QUARTERS; quarters++)
				add_story(stories, (Story){ { first, second }, quarters }, prior,
					  changes);
		}
	}
	return stories;
}

static Story
best_story(const GArray *stories)
{
	Story best = g_array_index(stories, Story, 0);

	for (size_t i = 1; i < stories->len; i++)
		if (g_array_index(stories, Story, i).score > best.score)
			best = g_array_index(stories, Story, i);
	return best;
}

static void
set_noise(StepOdds *odds, double measured_noise)
{
	odds->noise = fmax(fmax(measured_noise, LEAST_NOISE_SHARE * fabs(odds->size)), DBL_MIN);
}

/* The ends were chosen for looking far apart, so all changes across the steps tell the size better.
 */
static void
learn_from(StepOdds *odds, const Story *story, const GArray *changes)
{
	g_autoptr(GArray) sizes = reals_new(), residuals = reals_new();

	for (size_t i = 0; i < changes->len; i++) {
		const Change *change = &g_array_index(changes, Change, i);
		int moved = quarters_moved(story, change);

		if (abs(moved) == QUARTERS)
			reals_add(sizes, change->amount * QUARTERS / moved);
	}
	odds->size = trimmed_mean(sizes);
	for (size_t i = 0; i < changes->len; i++) {
		const Change *change = &g_array_index(changes, Change, i);

		reals_add(residuals,
			  change->amount - odds->size * quarters_moved(story, change) / QUARTERS);
	}
	set_noise(odds, robust_deviation(residuals));
}

static size_t
steps_in(const Story *story)
{
	return story->gaps[0] == story->gaps[1] ? 1 : 2;
}

static void
add_up_chances(StepOdds *odds, const GArray *stories)
{
	double best = best_story(stories).score, totals[MOST_BISECTED_STEPS + 1] = { 0 };

	for (size_t i = 0; i < stories->len; i++) {
		const Story *story = &g_array_index(stories, Story, i);

		totals[steps_in(story)] += exp(story->score - best);
	}
	odds->steps = totals[2] > totals[1] ? 2 : 1;
	for (size_t step = 0; step < odds->steps; step++) {
		odds->chances[step] = g_array_new(FALSE, TRUE, sizeof(double));
		g_array_set_size(odds->chances[step], odds->measured->len - 1);
		for (size_t i = 0; i < stories->len; i++) {
			const Story *story = &g_array_index(stories, Story, i);

			if (steps_in(story) == odds->steps)
				reals_data(odds->chances[step])[story->gaps[step]] +=
					exp(story->score - best) / totals[odds->steps];
		}
	}
}

StepOdds
weigh_steps(const GArray *visits, size_t commits)
{
	PairedChange ends = compare_in_turns(visits, 0, commits - 1, 0);
	StepOdds odds = { integers_new(), ends.size };

	for (size_t i = 0; i < visits->len; i++)
		integers_add(odds.measured, (int64_t)g_array_index(visits, Visit, i).commit);
	integers_make_set(odds.measured);
	set_noise(&odds, ends.error * sqrt((double)ends.pairs));

	g_autoptr(GArray) changes = changes_of(visits, odds.measured);
	g_autoptr(GArray) rough = score_stories(&odds, changes);
	Story likeliest = best_story(rough);

	learn_from(&odds, &likeliest, changes);

	g_autoptr(GArray) stories = score_stories(&odds, changes);

	add_up_chances(&odds, stories);
	return odds;
}

void
step_odds_release(StepOdds *odds)
{
	g_array_unref(odds->measured);
	for (size_t step = 0; step < odds->steps; step++)
		g_array_unref(odds->chances[step]);
}
