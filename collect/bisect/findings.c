/* What differs between the two ends, and which of it is best to follow. */
#include "bisect.h"

#define MOST_CULPRITS 4
/* Calls speak for a change of their total if they account for this much of it. */
#define MAJOR_SHARE (1 / 3.0)
/* A part of some calls says no more than all of them, if those changed by this share of it. */
#define SHARE_OF_PART 0.6
#define LEAST_NOISE_OF_COUNT 1e-12

/* One look at one setup. */
typedef struct {
	const Bisection *bisection;
	Probe *probe;
	double sure_p;
	GArray *first; /* the findings before anything was set aside */
} Look;

PairedChange
change_of_signal(const Probe *probe, const Signal *signal, size_t one, size_t other)
{
	g_autoptr(GArray) visits = visits_of(probe->commits, signal->values);

	return compare_in_turns(visits, one, other,
				signal->criteria.exact ? LEAST_NOISE_OF_COUNT : LEAST_NOISE);
}

static bool
is_wanted(const Bisection *bisection, const Signal *signal)
{
	return g_regex_match(bisection->wanted, signal->metric, 0, NULL);
}

/* The plainest signals are few, and do not pay for the many others' chances. */
static double
tests_beside(const Bisection *bisection, const GArray *signals, const Signal *signal)
{
	double tests = 0;

	for (size_t i = 0; i < signals->len; i++) {
		const Signal *other = &g_array_index(signals, Signal, i);

		if (other->caution <= signal->caution &&
		    (is_wanted(bisection, other) || !is_wanted(bisection, signal)))
			tests++;
	}
	return tests;
}

static Finding
finding_of(const Bisection *bisection, Probe *probe, const Signal *signal, double tests)
{
	PairedChange change = change_of_signal(probe, signal, 0, bad_end(bisection));
	Finding finding = {
		probe,
		signal->culprit.function ? FINDING_CALL : FINDING_TOTAL,
		signal->metric,
		signal->culprit,
		.percent = signal_percent(signal, change.base, change.size),
		.is_of_all_calls = signal->is_of_all_calls,
		.clarity = culprit_weight(&signal->culprit, change.size / change.error) /
			   signal->caution,
		.p_value = change.p_value * tests,
		.is_worse = direction_of(change.size, signal->criteria.better) == DIRECTION_WORSE,
		.is_wanted = is_wanted(bisection, signal),
	};

	finding.share_pct = signal->share_pct * finding.percent / 100;
	if (takes_pictures(probe->model->recipe))
		finding.kind = FINDING_PICTURE;
	if (!signal->criteria.exact && fabs(finding.percent) < signal->criteria.threshold_pct)
		finding.p_value = NAN;
	return finding;
}

static GArray *
test_signals(const Look *look, GError **error)
{
	const Bisection *bisection = look->bisection;
	g_autoptr(GArray) signals = probe_signals(bisection, look->probe, error);

	if (!signals)
		return NULL;

	GArray *findings = g_array_new(FALSE, FALSE, sizeof(Finding));

	for (size_t i = 0; i < signals->len; i++) {
		const Signal *signal = &g_array_index(signals, Signal, i);
		double tests = bisection->probes->len * tests_beside(bisection, signals, signal);
		Finding finding = finding_of(bisection, look->probe, signal, tests);

		g_array_append_val(findings, finding);
	}
	return findings;
}

/* Setting it aside would take with it calls that the user asked for. */
static bool
hides_wanted(const GArray *findings, const Finding *finding)
{
	for (size_t i = 0; i < findings->len && !finding->is_wanted; i++) {
		const Finding *other = &g_array_index(findings, Finding, i);

		if (other->is_wanted && culprits_overlap(&other->culprit, &finding->culprit))
			return true;
	}
	return false;
}

static const Finding *
clearest_call(const Look *look, const GArray *findings)
{
	const Finding *best = NULL;

	for (size_t i = 0; i < findings->len; i++) {
		const Finding *finding = &g_array_index(findings, Finding, i);

		if (finding->kind == FINDING_CALL && finding->p_value < look->sure_p &&
		    (!best || finding->clarity > best->clarity) && !hides_wanted(findings, finding))
			best = finding;
	}
	return best;
}

/* The plainest finding of @culprit's calls, if it changed much as @part did; else @part. */
static Finding
widened(const GArray *findings, Finding part, const Culprit *culprit)
{
	for (size_t i = 0; i < findings->len; i++) {
		const Finding *whole = &g_array_index(findings, Finding, i);

		if (culprits_overlap(&whole->culprit, culprit) &&
		    whole->culprit.program == culprit->program && whole->is_of_all_calls &&
		    whole->is_wanted == part.is_wanted &&
		    whole->percent / part.percent >= SHARE_OF_PART)
			return *whole;
	}
	return part;
}

/* A second program of one function makes the whole function the culprit. */
static void
add_call(const Look *look, GArray *calls, Finding call)
{
	Culprit function = whole_function(&call.culprit);

	for (guint i = 0; i < calls->len; i++) {
		Finding *known = &g_array_index(calls, Finding, i);
		Finding whole = widened(look->first, *known, &function);

		if (culprits_overlap(&known->culprit, &function) &&
		    known->is_worse == call.is_worse && whole.culprit.program == ABSENT) {
			*known = whole;
			return;
		}
	}
	g_array_append_val(calls, call);
}

/* Calls are judged against one another, so one that changes seems to move the rest. */
static GArray *
find_culprits(const Look *look, GError **error)
{
	g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Finding));
	g_autoptr(GArray) findings = g_array_ref(look->first);
	GArray *set_aside = look->probe->set_aside;

	for (int round = 0; findings && round < MOST_CULPRITS; round++) {
		const Finding *clearest = clearest_call(look, findings);

		if (!clearest)
			break;
		add_call(look, calls, widened(findings, *clearest, &clearest->culprit));
		g_array_set_size(set_aside, 0);
		for (size_t i = 0; i < calls->len; i++)
			g_array_append_val(set_aside, g_array_index(calls, Finding, i).culprit);
		g_array_unref(findings);
		findings = test_signals(look, error);
	}
	return findings ? g_steal_pointer(&calls) : NULL;
}

static bool
is_minor(const Look *look, const Finding *call)
{
	g_autofree char *cost = g_strconcat(call_clock_name(call->culprit.clock), "_cost_ns", NULL);

	for (size_t i = 0; i < look->first->len; i++) {
		const Finding *total = &g_array_index(look->first, Finding, i);

		if (same_text(total->metric, cost) && total->p_value < look->sure_p)
			return call->share_pct / total->percent < MAJOR_SHARE;
	}
	return false;
}

bool
find_differences(const Bisection *bisection, Probe *probe, double sure_p, GArray *sure,
		 double *least_p, GError **error)
{
	Look look = { bisection, probe, sure_p };

	probe_fix_ends(bisection, probe);
	g_array_set_size(probe->set_aside, 0);

	g_autoptr(GArray) first = look.first = test_signals(&look, error);
	g_autoptr(GArray) calls = first ? find_culprits(&look, error) : NULL;

	if (!calls)
		return false;
	*least_p = INFINITY;
	for (size_t i = 0; i < first->len; i++) {
		const Finding *finding = &g_array_index(first, Finding, i);

		if (!finding->is_wanted)
			continue;
		*least_p = fmin(*least_p, isnan(finding->p_value) ? DBL_MAX : finding->p_value);
		if (finding->kind == FINDING_CALL)
			probe->has_calls = true;
		else if (finding->p_value < sure_p)
			g_array_append_vals(sure, finding, 1);
	}
	for (size_t i = 0; i < calls->len; i++) {
		Finding call = g_array_index(calls, Finding, i);

		if (is_minor(&look, &call))
			call.kind = FINDING_MINOR_CALL;
		if (call.is_wanted)
			g_array_append_val(sure, call);
	}
	return true;
}

static int
compare_findings(const void *a, const void *b)
{
	const Finding *x = a, *y = b;

	if (x->is_worse != y->is_worse)
		return x->is_worse ? -1 : 1;
	if (x->kind != y->kind)
		return COMPARE(y->kind, x->kind);
	return COMPARE(y->clarity, x->clarity);
}

void
sort_findings(GArray *findings)
{
	g_array_sort(findings, compare_findings);
}
