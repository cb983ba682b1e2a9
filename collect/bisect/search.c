/* Follows one signal through the commits between the ends. */
#include "bisect.h"

#include <inttypes.h>

#define TRIES_OF_WHAT_RAN 2

typedef struct {
	Bisection *bisection;
	const Finding *finding;
	GArray *signals;
	const Signal *signal; /* the finding's, among those */
	Bearing bearing;
	Bracket told; /* what the user was last told of */
} Search;

static bool
update_bearing(Search *search, GError **error)
{
	const Bisection *bisection = search->bisection;
	const Probe *probe = search->finding->probe;

	g_clear_pointer(&search->signals, g_array_unref);
	search->signals = probe_signals(bisection, probe, error);
	search->signal = NULL;
	if (!search->signals)
		return false;
	for (size_t i = 0; i < search->signals->len; i++)
		if (g_array_index(search->signals, Signal, i).metric == search->finding->metric)
			search->signal = &g_array_index(search->signals, Signal, i);
	if (!search->signal)
		return fail(error, ERROR_DEVICE,
			    "too few of the runs have %s; choose another signal with --metric",
			    search->finding->metric);

	g_autoptr(GArray) visits = visits_of(probe->commits, search->signal->values);

	search->bearing =
		take_bearing(visits, probe->runs->len, probe->skipped, bisection->builds->len);
	return true;
}

static void
tell_progress(Search *search)
{
	const Bisection *bisection = search->bisection;
	const Bracket *bracket = &search->bearing.steps[search->bearing.current];
	Worker *worker = search->finding->probe->worker;
	int64_t left = MIN(search->bearing.runs_left, bisection->budget - bisection->replays);
	const char *before = name_of_commit(bisection, bracket->before);
	const char *after = name_of_commit(bisection, bracket->after);

	worker->total = worker->done + left;
	if (bracket->closed && (!search->told.closed || bracket->after != search->told.after))
		worker_tell(worker, NEWS_NOTE,
			    "confirming %s against %s; about %" PRId64 " replay%s left", after,
			    before, left, plural(left));
	if (!bracket->closed &&
	    (search->told.closed || bracket->candidate != search->told.candidate))
		worker_tell(worker, NEWS_NOTE,
			    "trying %s, between %s and %s; about %" PRId64 " replay%s left",
			    name_of_commit(bisection, bracket->candidate), before, after, left,
			    plural(left));
	search->told = *bracket;
}

/* If a commit that ran before no longer does, the fault is the device's. */
static bool
replay_what_ran(Bisection *bisection, Probe *probe, size_t commit, GError **error)
{
	for (int tries = 0; tries < TRIES_OF_WHAT_RAN; tries++) {
		if (bisection->replays >= bisection->budget)
			return true;

		Attempt attempt = probe_replay(bisection, probe, commit, error);

		if (attempt == ATTEMPT_DONE || attempt == ATTEMPT_DEVICE_LOST)
			return attempt == ATTEMPT_DONE;
	}
	return fail(error, ERROR_DEVICE,
		    "%s: %s ran before, and now keeps failing; the same command resumes",
		    probe->worker->device->name, name_of_commit(bisection, commit));
}

static bool
replay_next(Search *search, GError **error)
{
	Bisection *bisection = search->bisection;
	Probe *probe = search->finding->probe;
	size_t commit = search->bearing.next;
	g_autoptr(GArray) runs = probe_runs_of(probe, commit);

	if (runs->len)
		return replay_what_ran(bisection, probe, commit, error);

	Attempt attempt = probe_replay(bisection, probe, commit, error);

	if (attempt != ATTEMPT_FAILED)
		return attempt != ATTEMPT_DEVICE_LOST;
	if (probe->skipped[commit])
		worker_tell(probe->worker, NEWS_WARNING, "%s keeps failing, and is skipped",
			    name_of_commit(bisection, commit));
	/* A device that is broken must not have every commit skipped. */
	return replay_what_ran(bisection, probe,
			       search->bearing.steps[search->bearing.current].before, error);
}

/* The others that changed are set aside, so that their steps do not show in this signal. */
static void
single_out(const Finding *finding)
{
	GArray *set_aside = finding->probe->set_aside;

	for (guint i = set_aside->len; i--;)
		if (culprits_overlap(&g_array_index(set_aside, Culprit, i), &finding->culprit))
			g_array_remove_index(set_aside, i);
}

static bool
follow(Search *search, GError **error)
{
	const Bisection *bisection = search->bisection;

	while (update_bearing(search, error)) {
		if (search->bearing.current == search->bearing.step_count ||
		    bisection->replays >= bisection->budget)
			return true;
		tell_progress(search);
		if (!replay_next(search, error))
			return false;
	}
	return false;
}

bool
search_commits(Bisection *bisection, const Finding *finding, bool *placed, GError **error)
{
	Search search = { bisection, finding };
	g_autofree char *difference = describe_finding(finding, finding->percent);

	worker_tell(finding->probe->worker, NEWS_NOTE, "%s: the ends differ; following %s",
		    finding->probe->model->workload->name, difference);
	single_out(finding);

	bool done = follow(&search, error) &&
		    write_outcome(bisection, finding, search.signal, &search.bearing, error);

	*placed = done && is_placed(&search.bearing);
	g_clear_pointer(&search.signals, g_array_unref);
	return done;
}
