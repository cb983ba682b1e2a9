/* Runs the two ends in turns, until something surely differs or it is plain that nothing does. */
#include "bisect.h"

#include <inttypes.h>

#define FIRST_PAIRS 4
#define MORE_PAIRS 2
/* A difference that takes more of the budget to be seen could not be followed with the rest. */
#define SHARE_OF_BUDGET (1 / 3.0)
/* It gives up after this much of that share, if no corrected p-value is under the second. */
#define SHARE_WITHOUT_HOPE (2 / 3.0)
#define HOPELESS_P_VALUE 2
/* After the first look, only so many setups go on. */
#define PROMISING_PROBES 3
/* Until then, a total that differs waits for the calls that are to blame. */
#define PAIRS_FOR_CULPRIT 8

#define SURE_P_VALUE 0.02
/* The search then tests it again on new runs, so the last look may take what is only likely. */
#define LIKELY_P_VALUE 0.2

typedef struct {
	Probe *probe;
	double least_p;
} Prospect;

static size_t
pairs_of(const Bisection *bisection, const Probe *probe)
{
	g_autoptr(GArray) zeros = g_array_new(FALSE, TRUE, sizeof(double));

	g_array_set_size(zeros, probe->commits->len);

	g_autoptr(GArray) visits = visits_of(probe->commits, zeros);

	return compare_in_turns(visits, 0, bad_end(bisection), LEAST_NOISE).pairs;
}

static size_t
first_of_pair(const Bisection *bisection, size_t pair)
{
	return is_turn_of_second(pair) ? bad_end(bisection) : 0;
}

/* Leaves out the setups in which an end has only ever crashed. */
static bool
drop_crashing(Bisection *bisection, GArray *prospects, size_t end, GError **error)
{
	for (guint i = prospects->len; i--;) {
		Probe *probe = g_array_index(prospects, Prospect, i).probe;
		const Task *task = probe_task(bisection, probe, end);
		g_autoptr(GArray) runs = probe_runs_of(probe, end);

		if (runs->len || task->failed < 2)
			continue;
		if (prospects->len == 1)
			return fail(error, ERROR_DEVICE,
				    "%s: %s keeps failing, and a bisection needs both its ends",
				    probe->worker->device->name, task->title);
		worker_tell(probe->worker, NEWS_WARNING, "%s keeps failing, and is left out",
			    task->title);
		g_array_remove_index(prospects, i);
	}
	return true;
}

/* All setups run one end before any runs the other, which saves deploying. */
static bool
replay_end(Bisection *bisection, GArray *prospects, size_t end, size_t pairs, GError **error)
{
	for (size_t i = 0; i < prospects->len && bisection->replays < bisection->budget; i++) {
		Probe *probe = g_array_index(prospects, Prospect, i).probe;
		size_t done = pairs_of(bisection, probe);

		if (done >= pairs)
			continue;
		probe->worker->total = probe->worker->done + 2 * (int64_t)(pairs - done) -
				       (end != first_of_pair(bisection, done));

		Attempt attempt = probe_replay(bisection, probe, end, error);

		if (attempt == ATTEMPT_DEVICE_LOST)
			return false;
		if (attempt == ATTEMPT_NOT_BUILT)
			return fail(error, ERROR_DEVICE,
				    "%s is not deployed, and a bisection needs both its ends",
				    name_of_commit(bisection, end));
	}
	return drop_crashing(bisection, prospects, end, error);
}

static bool
lack_pairs(const Bisection *bisection, const GArray *prospects, size_t pairs)
{
	for (size_t i = 0; i < prospects->len; i++)
		if (pairs_of(bisection, g_array_index(prospects, Prospect, i).probe) < pairs)
			return true;
	return false;
}

static bool
replay_pairs(Bisection *bisection, GArray *prospects, size_t pairs, GError **error)
{
	while (lack_pairs(bisection, prospects, pairs) && bisection->replays < bisection->budget) {
		size_t done = pairs_of(bisection, g_array_index(prospects, Prospect, 0).probe);
		size_t first = first_of_pair(bisection, done);

		if (!replay_end(bisection, prospects, first, pairs, error) ||
		    !replay_end(bisection, prospects, bad_end(bisection) - first, pairs, error))
			return false;
	}
	return true;
}

static int
compare_prospects(const void *a, const void *b)
{
	return COMPARE(((const Prospect *)a)->least_p, ((const Prospect *)b)->least_p);
}

/* Puts what is sure in @findings, and keeps the most promising of the setups that have a signal. */
static bool
look(const Bisection *bisection, GArray *prospects, double sure_p, GArray *findings, GError **error)
{
	guint kept = 0;

	g_array_set_size(findings, 0);
	for (size_t i = 0; i < prospects->len; i++) {
		Prospect *prospect = &g_array_index(prospects, Prospect, i);

		if (!find_differences(bisection, prospect->probe, sure_p, findings,
				      &prospect->least_p, error))
			return false;
		kept += !isinf(prospect->least_p);
	}
	sort_findings(findings);
	g_array_sort(prospects, compare_prospects);
	g_array_set_size(prospects, MIN(kept, PROMISING_PROBES));
	return true;
}

static bool
is_worth_going_on(const Bisection *bisection, const GArray *prospects, const GArray *findings,
		  size_t pairs)
{
	double most_pairs =
		SHARE_OF_BUDGET * (double)MAX(bisection->budget, bisection->usual_budget) / 2;

	if (findings->len) {
		const Finding *best = &g_array_index(findings, Finding, 0);

		return best->kind == FINDING_TOTAL && best->probe->has_calls &&
		       pairs < PAIRS_FOR_CULPRIT;
	}
	if (!prospects->len)
		return false;
	if (g_array_index(prospects, Prospect, 0).least_p > HOPELESS_P_VALUE)
		most_pairs *= SHARE_WITHOUT_HOPE;
	return (double)(pairs + MORE_PAIRS) <= most_pairs;
}

static void
note_no_difference(Bisection *bisection, const GArray *prospects, size_t pairs)
{
	const char *good = name_of_commit(bisection, 0);
	const char *bad = name_of_commit(bisection, bad_end(bisection));

	if (prospects->len)
		table_note(
			bisection->result,
			"%s and %s do not differ in %zu runs of each; a larger --budget looks for "
			"a smaller change",
			good, bad, pairs);
	else
		table_note(bisection->result,
			   "%s and %s have no metric to follow, and no picture that differs", good,
			   bad);
}

GArray *
compare_ends(Bisection *bisection, GError **error)
{
	g_autoptr(GArray) prospects = g_array_new(FALSE, FALSE, sizeof(Prospect));
	g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));

	for (size_t i = 0; i < bisection->probes->len; i++) {
		if (!probe_read(bisection, bisection->probes->pdata[i], error))
			return NULL;
		g_array_append_vals(prospects, &(Prospect){ bisection->probes->pdata[i] }, 1);
	}

	size_t pairs = FIRST_PAIRS - MORE_PAIRS;

	do {
		pairs += MORE_PAIRS;
		if (!replay_pairs(bisection, prospects, pairs, error))
			return NULL;
		if (lack_pairs(bisection, prospects, pairs)) {
			note_spent_budget(bisection);
			return g_array_set_size(g_steal_pointer(&findings), 0);
		}
		if (!look(bisection, prospects, SURE_P_VALUE, findings, error))
			return NULL;
	} while (is_worth_going_on(bisection, prospects, findings, pairs));
	if (!findings->len && bad_end(bisection) > 1 &&
	    !look(bisection, prospects, LIKELY_P_VALUE, findings, error))
		return NULL;
	if (!findings->len)
		note_no_difference(bisection, prospects, pairs);
	return g_steal_pointer(&findings);
}
