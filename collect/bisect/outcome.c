/* What a bisection ends with: its row, and the notes that tell it in words. */
#include "bisect.h"

#include "framehouse/pictures.h"

#include <inttypes.h>

#define MOST_OTHERS_NAMED 3
/* If the steps that were found come to less of the whole change than this, it is said. */
#define NEARLY_ALL 0.6

typedef struct {
	Bisection *bisection;
	const Finding *finding;
	const Signal *signal;
	Texts texts;
} Telling;

Table *
outcome_new(void)
{
	return table_new(
		"build previous_build between device workload variant metric percent function "
		"program shader first_frame second_build second_percent replays");
}

char *
describe_finding(const Finding *finding, double percent)
{
	if (finding->kind == FINDING_PICTURE)
		return g_strdup("the picture");
	if (isnan(percent))
		return g_strdup_printf("%s, from 0", finding->metric);
	return g_strdup_printf("%s %+.1f%%", finding->metric, percent);
}

/* Totals move with what is named before them, and are named only for want of anything else. */
void
note_other_findings(Bisection *bisection, const GArray *findings)
{
	g_autoptr(GString) others = g_string_new(NULL);
	bool has_times = g_array_index(findings, Finding, 0).kind != FINDING_PICTURE;

	for (size_t i = 1, named = 0; i < findings->len && named < MOST_OTHERS_NAMED; i++) {
		const Finding *finding = &g_array_index(findings, Finding, i);
		const char *const *labels = finding->probe->model->labels.text;
		g_autofree char *what = describe_finding(finding, finding->percent);

		if (finding->kind == FINDING_TOTAL && has_times)
			continue;
		has_times |= finding->kind != FINDING_PICTURE;
		g_string_append_printf(others, "%s%s in %s on %s", named++ ? ", " : "", what,
				       labels[LABEL_WORKLOAD], labels[LABEL_DEVICE]);
	}
	if (others->len)
		table_note(
			bisection->result,
			"the ends also differ in %s; --metric, --workload and --device choose what "
			"is followed",
			others->str);
}

void
note_spent_budget(Bisection *bisection)
{
	table_note(bisection->result,
		   "the budget of %" PRId64
		   " replay%s is spent; the same command goes on from here",
		   bisection->budget, plural(bisection->budget));
}

/* NAN for a picture, and for a step that is not confirmed. */
static double
percent_of(const Telling *telling, const Bracket *step)
{
	if (telling->finding->kind == FINDING_PICTURE || !step->confirmed)
		return NAN;

	PairedChange own = change_of_signal(telling->finding->probe, telling->signal, step->before,
					    step->after);

	return signal_percent(telling->signal, own.base, step->size);
}

static const char *
commits_between(Telling *telling, const Bracket *step)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t commit = step->before + 1; commit < step->after; commit++)
		g_string_append_printf(names, "%s%s", names->len ? " " : "",
				       name_of_commit(telling->bisection, commit));
	return names->len ? texts_keep(&telling->texts, names->str) : NULL;
}

static bool
find_first_frame(const Telling *telling, const Bracket *step, int64_t *frame, GError **error)
{
	Store *store = telling->bisection->collection.store;
	g_autoptr(GArray) earlier = probe_runs_of(telling->finding->probe, step->before);
	g_autoptr(GArray) later = probe_runs_of(telling->finding->probe, step->after);
	g_autoptr(Table) before = picture_of_runs(store, earlier, error);
	g_autoptr(Table) after = before ? picture_of_runs(store, later, error) : NULL;

	if (after)
		*frame = compare_pictures(before, after).first_frame;
	return after != NULL;
}

static bool
note_step(Telling *telling, const Bracket *step, const char *role, int64_t *first_frame,
	  GError **error)
{
	Bisection *bisection = telling->bisection;
	const char *before = name_of_commit(bisection, step->before);
	const char *after = name_of_commit(bisection, step->after);

	*first_frame = ABSENT;
	if (!step->confirmed) {
		table_note(bisection->result, "%s is probably after %s, and no later than %s", role,
			   before, after);
		return true;
	}
	if (telling->finding->kind == FINDING_PICTURE &&
	    !find_first_frame(telling, step, first_frame, error))
		return false;

	g_autofree char *what =
		*first_frame != ABSENT
			? describe_picture_change(*first_frame)
			: describe_finding(telling->finding, percent_of(telling, step));
	size_t skipped = step->after - step->before - 1;

	if (skipped)
		table_note(
			bisection->result,
			"%s is %s, or among the %zu before it that could not be run: %s since %s",
			role, after, skipped, what, before);
	else
		table_note(bisection->result, "%s is %s: %s since %s", role, after, what, before);
	return true;
}

static void
note_the_rest(const Telling *telling, const Bearing *bearing)
{
	const Probe *probe = telling->finding->probe;
	size_t last = bad_end(telling->bisection);
	double found = 0, whole = change_of_signal(probe, telling->signal, 0, last).size;

	for (size_t i = 0; i < bearing->step_count; i++)
		found += bearing->steps[i].size;
	if (found / whole < NEARLY_ALL)
		table_note(
			telling->bisection->result,
			"that is only %.0f%% of what the ends differ by, so other commits may add to it",
			100 * found / whole);
}

static const char *
selector_of(Telling *telling, size_t commit)
{
	const Labels *labels =
		&probe_task(telling->bisection, telling->finding->probe, commit)->labels;
	g_autoptr(GString) selector = g_string_new(NULL);

	g_string_printf(selector, "build=%s", labels->text[LABEL_BUILD]);
	if (!same_text(labels->text[LABEL_BRANCH], DEFAULT_BRANCH))
		g_string_append_printf(selector, ",branch=%s", labels->text[LABEL_BRANCH]);
	if (!same_text(labels->text[LABEL_VARIANT], UNKNOWN))
		g_string_append_printf(selector, ",variant=%s", labels->text[LABEL_VARIANT]);
	if (g_regex_match_simple("^[\\w./+,:=-]*\\z", selector->str, G_REGEX_RAW, 0))
		return texts_keep(&telling->texts, selector->str);
	return shell_word(&telling->texts, selector->str);
}

static void
note_command(Telling *telling, const Bracket *step)
{
	const char *const *labels = telling->finding->probe->model->labels.text;

	table_note(telling->bisection->result, "see: framehouse %s %s %s --device %s --workload %s",
		   telling->finding->culprit.function ? "explain" : "compare",
		   selector_of(telling, step->before), selector_of(telling, step->after),
		   shell_word(&telling->texts, labels[LABEL_DEVICE]),
		   shell_word(&telling->texts, labels[LABEL_WORKLOAD]));
}

static void
add_row(Telling *telling, const Bearing *bearing, int64_t first_frame)
{
	Bisection *bisection = telling->bisection;
	const Finding *finding = telling->finding;
	const Bracket *first = &bearing->steps[0], *second = &bearing->steps[1];
	const char *const *labels = finding->probe->model->labels.text;

	table_add_row(
		bisection->result,
		ROW(text_value(name_of_commit(bisection, first->after)),
		    text_value(name_of_commit(bisection, first->before)),
		    text_value(commits_between(telling, first)), text_value(labels[LABEL_DEVICE]),
		    text_value(labels[LABEL_WORKLOAD]), text_value(labels[LABEL_VARIANT]),
		    text_value(finding->metric), real_value(percent_of(telling, first)),
		    text_value(finding->culprit.function), integer_value(finding->culprit.program),
		    text_value(finding->culprit.shader), integer_value(first_frame),
		    text_value(second->confirmed ? name_of_commit(bisection, second->after) : NULL),
		    real_value(percent_of(telling, second)), integer_value(bisection->replays)));
	table_hide_empty(bisection->result);
	if (same_text(labels[LABEL_VARIANT], UNKNOWN))
		table_hide(bisection->result, "variant");
}

static const char *
notes_since(Telling *telling, size_t first)
{
	const GPtrArray *notes = telling->bisection->result->notes;
	g_autoptr(GString) lines = g_string_new(NULL);

	for (size_t i = first; i < notes->len; i++)
		g_string_append_printf(lines, "%s%s", i > first ? "\n" : "",
				       (char *)notes->pdata[i]);
	return texts_keep(&telling->texts, lines->str);
}

static bool
tell(Telling *telling, const Bearing *bearing, GError **error)
{
	Table *result = telling->bisection->result;
	const char *role =
		telling->finding->is_worse ? "the first bad commit" : "the first better commit";
	bool finished = bearing->current == bearing->step_count;
	int64_t first_frames[MOST_BISECTED_STEPS];
	size_t earlier_notes = result->notes->len;

	if (!finished)
		note_spent_budget(telling->bisection);
	if (bearing->step_count > 1)
		table_note(result, "the change %s in two steps",
			   finished ? "came" : "seems to come");
	if (!note_step(telling, &bearing->steps[0], role, &first_frames[0], error) ||
	    (bearing->step_count > 1 &&
	     !note_step(telling, &bearing->steps[1], "the second", &first_frames[1], error)))
		return false;
	if (finished)
		note_the_rest(telling, bearing);
	if (!record_bisection(telling->bisection, telling->finding, telling->signal, bearing,
			      percent_of(telling, &bearing->steps[0]),
			      notes_since(telling, earlier_notes), error))
		return false;
	if (bearing->steps[0].confirmed) {
		add_row(telling, bearing, first_frames[0]);
		note_command(telling, &bearing->steps[0]);
	}
	return true;
}

bool
write_outcome(Bisection *bisection, const Finding *finding, const Signal *signal,
	      const Bearing *bearing, GError **error)
{
	Telling telling = { bisection, finding, signal };
	bool done = tell(&telling, bearing, error);

	texts_release(&telling.texts);
	return done;
}
