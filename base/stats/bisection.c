/* Chooses the commit to run next, and says when a step is placed. */
#include "step_odds.h"

#include "framehouse/table.h"

/* A commit is taken to be on one side of a step while the other has no more chance than this. */
#define DOUBT 0.03

#define CHANCE_TO_CONFIRM 0.99
#define PAIRS_TO_CONFIRM 3
#define ERRORS_TO_CONFIRM 3
#define ERRORS_TO_AGREE 2

typedef struct {
	const GArray *visits;
	const bool *skipped;
	StepOdds odds;
} Search;

/* Commits that cannot be built come in stretches, so it keeps away from the known ones. */
static bool
find_new_candidate(const Search *search, Bracket *bracket)
{
	size_t longest = 0, start = bracket->before;

	for (size_t commit = start + 1; commit <= bracket->after; commit++) {
		if (commit < bracket->after && !search->skipped[commit])
			continue;
		if (commit - start - 1 > longest) {
			longest = commit - start - 1;
			bracket->candidate = (start + commit) / 2;
		}
		start = commit;
	}
	return longest > 0;
}

/* Its error is no less than the noise of all visits makes it. */
static PairedChange
change_across(const Search *search, const Bracket *bracket)
{
	PairedChange change = compare_in_turns(search->visits, bracket->before, bracket->after, 0);

	change.error = fmax(change.error, search->odds.noise / sqrt((double)change.pairs));
	return change;
}

static bool
sides_differ(const Search *search, const Bracket *bracket)
{
	PairedChange change = change_across(search, bracket);

	return change.pairs >= PAIRS_TO_CONFIRM &&
	       change.size * copysign(1, search->odds.size) >= ERRORS_TO_CONFIRM * change.error;
}

/* All changes across a lone step tell its size better than its own few, if they agree with those.
 */
static double
size_of(const Search *search, const Bracket *bracket)
{
	PairedChange own = change_across(search, bracket);

	if (search->odds.steps == 1 &&
	    fabs(own.size - search->odds.size) <= ERRORS_TO_AGREE * own.error)
		return search->odds.size;
	return own.size;
}

/* A commit that is built and still in doubt goes before a new one, since building takes long. */
static Bracket
bracket_of(const Search *search, const GArray *chances)
{
	const GArray *measured = search->odds.measured;
	size_t low = 0, high = measured->len - 1, doubtful = 0;
	double chance_after_step = 0, greatest_doubt = 0;

	for (size_t place = 1; place < high; place++) {
		chance_after_step += reals_data(chances)[place - 1];

		double doubt = fmin(chance_after_step, 1 - chance_after_step);

		if (chance_after_step <= DOUBT) {
			low = place;
		} else if (doubt <= DOUBT) {
			high = place;
		} else if (doubt > greatest_doubt) {
			greatest_doubt = doubt;
			doubtful = place;
		}
	}

	Bracket bracket = { (size_t)integer_at(measured, low), (size_t)integer_at(measured, high),
			    .candidate = (size_t)integer_at(measured, doubtful) };

	bracket.closed = !doubtful && !find_new_candidate(search, &bracket);
	bracket.confirmed = bracket.closed && reals_data(chances)[low] >= CHANCE_TO_CONFIRM &&
			    sides_differ(search, &bracket);
	bracket.size = bracket.confirmed ? size_of(search, &bracket) : NAN;
	return bracket;
}

static size_t
longer_unvisited(const GArray *visits, size_t one, size_t other)
{
	for (size_t i = visits->len; i--;) {
		size_t commit = g_array_index(visits, Visit, i).commit;

		if (commit == one || commit == other)
			return commit == one ? other : one;
	}
	return one;
}

/* A candidate takes turns with the bracket's sides, which so are checked again as well. */
static size_t
next_commit(const Search *search, const Bracket *bracket, size_t turn)
{
	if (bracket->closed)
		return is_turn_of_second(turn) ? bracket->after : bracket->before;
	if (is_turn_of_second(turn) ||
	    !integers_contain(search->odds.measured, (int64_t)bracket->candidate))
		return bracket->candidate;
	return longer_unvisited(search->visits, bracket->before, bracket->after);
}

static int64_t
runs_left_for(const Search *search, const Bracket *bracket)
{
	double size = search->odds.size / (double)search->odds.steps;
	double runs_to_be_sure = ceil(-log(DOUBT) / evidence_of_one_change(&search->odds, size));
	double to_confirm =
		2 * fmax(PAIRS_TO_CONFIRM, pow(ERRORS_TO_CONFIRM * search->odds.noise / size, 2));
	double runs = to_confirm;

	if (bracket->confirmed)
		return 0;
	if (bracket->closed)
		runs -= 2 * (double)change_across(search, bracket).pairs;
	else
		runs += runs_to_be_sure * ceil(log2((double)(bracket->after - bracket->before)));
	return (int64_t)fmin(fmax(ceil(runs), 1), INT32_MAX);
}

Bearing
take_bearing(const GArray *visits, size_t runs, const bool *skipped, size_t commits)
{
	Search search = { visits, skipped, weigh_steps(visits, commits) };
	Bearing bearing = { .step_count = search.odds.steps };

	for (size_t step = 0; step < bearing.step_count; step++) {
		bearing.steps[step] = bracket_of(&search, search.odds.chances[step]);
		bearing.runs_left += runs_left_for(&search, &bearing.steps[step]);
	}
	while (bearing.current < bearing.step_count && bearing.steps[bearing.current].confirmed)
		bearing.current++;
	if (bearing.current < bearing.step_count)
		bearing.next = next_commit(&search, &bearing.steps[bearing.current], runs);
	step_odds_release(&search.odds);
	return bearing;
}
