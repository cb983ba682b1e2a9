/* Sets a bisection up, and takes it through its stages: the ends, and then the search. */
#include "bisect.h"

#include "framehouse/pictures.h"

#include <inttypes.h>

#define REPLAYS_PER_HALVING 20
#define LEAST_USUAL_BUDGET 60
/* For the first look at the ends in each further setup. */
#define REPLAYS_PER_SETUP INT64_C(8)

/* The request, with what its event adds. */
typedef struct {
	BisectRequest request;
	const char *home;
	const char *variant; /* NULL for any */
	Texts texts;
} Quest;

static void
bisection_release(Bisection *bisection)
{
	g_clear_pointer(&bisection->probes, g_ptr_array_unref);
	collection_release(&bisection->collection);
	table_free(bisection->commits);
	table_free(bisection->policy);
	table_free(bisection->result);
	g_clear_pointer(&bisection->places, g_hash_table_unref);
	g_clear_pointer(&bisection->builds, g_ptr_array_unref);
	g_clear_pointer(&bisection->wanted, g_regex_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bisection, bisection_release)

/* Any aspect of the culprit's calls will do, as in the names of call_metric_name(). */
static const char *
pattern_of_event(const Table *event, Texts *texts)
{
	const char *function = table_text(event, 0, "function");
	int64_t program = table_integer(event, 0, "program");
	g_autofree char *name =
		g_regex_escape_string(function ? function : table_text(event, 0, "metric"), -1);

	if (!function)
		return texts_printf(texts, "^%s$", name);
	if (program == ABSENT)
		return texts_printf(texts, "^%s\\.", name);
	return texts_printf(texts, "^%s\\.%" PRId64 "\\.", name, program);
}

static bool
take_event(Quest *quest, Farm *farm, Store *store, GError **error)
{
	BisectRequest *request = &quest->request;
	g_autoptr(Table) event =
		store_query(store, "collect/bisect/bisect:event",
			    BIND({ "event", integer_value(request->event) }), error);

	if (!event)
		return false;
	if (!event->rows)
		return fail(error, ERROR_USAGE,
			    "there is no event %" PRId64 "; 'framehouse regressions' lists them",
			    request->event);
	request->good = intern(table_text(event, 0, "previous_build"));
	request->bad = intern(table_text(event, 0, "build"));
	if (!request->pattern)
		request->pattern = pattern_of_event(event, &quest->texts);
	quest->home = intern(table_text(event, 0, "branch"));
	quest->variant = intern(table_text(event, 0, "variant"));
	return farm_narrow(farm, (const char *[]){ table_text(event, 0, "device"), NULL },
			   (const char *[]){ table_text(event, 0, "workload"), NULL }, error);
}

static void
index_commits(Bisection *bisection)
{
	bisection->builds = g_ptr_array_new();
	bisection->places = g_hash_table_new(g_str_hash, g_str_equal);
	for (size_t commit = 0; commit < bisection->commits->rows; commit++) {
		char *name = (char *)table_text(bisection->commits, commit, "build");

		g_ptr_array_add(bisection->builds, name);
		g_hash_table_insert(bisection->places, name, GSIZE_TO_POINTER(commit));
	}
}

static bool
add_probes(Bisection *bisection, const Quest *quest, Worker *worker, GError **error)
{
	const char *good = name_of_commit(bisection, 0);

	for (size_t commit = 0; commit < bisection->builds->len; commit++)
		if (!worker_can_provide(worker, name_of_commit(bisection, commit)))
			return fail(error, ERROR_USAGE,
				    "the configuration does not say how to put %s on %s; give it "
				    "\"deploy\", or list each commit in \"builds\"",
				    name_of_commit(bisection, commit), worker->device->name);
	worker_add_tasks(worker, quest->home, &good, 1);
	for (size_t i = 0; i < worker->tasks->len; i++) {
		const Task *model = task_at(worker, i);

		if (quest->variant && !same_text(model->variant->name, quest->variant))
			continue;
		if (!takes_pictures(model->recipe) ||
		    g_regex_match(bisection->wanted, PICTURE_METRIC, 0, NULL))
			g_ptr_array_add(bisection->probes, probe_new(bisection, worker, model));
	}
	return bisection->probes->len ||
	       fail(error, ERROR_USAGE, "the configuration has no variant '%s'", quest->variant);
}

static void
set_budget(Bisection *bisection, int64_t given)
{
	int64_t halvings = (int64_t)ceil(log2((double)bad_end(bisection)));

	bisection->usual_budget = MAX(REPLAYS_PER_HALVING * halvings, LEAST_USUAL_BUDGET);
	bisection->budget =
		bisection->usual_budget + REPLAYS_PER_SETUP * (bisection->probes->len - 1);
	if (given != ABSENT)
		bisection->budget = given;
}

static bool
set_up(Bisection *bisection, const Quest *quest, GError **error)
{
	Collection *collection = &bisection->collection;

	if (!(bisection->wanted = pattern_new(quest->request.pattern, error)) ||
	    !(bisection->policy = track_policy(collection->store, error)) ||
	    !(bisection->commits = find_commits(collection->farm, collection->store,
						&quest->request, quest->home, error)))
		return false;
	index_commits(bisection);
	bisection->probes = g_ptr_array_new_with_free_func((GDestroyNotify)probe_free);
	for (size_t i = 0; i < collection->worker_count; i++)
		if (!add_probes(bisection, quest, &collection->workers[i], error))
			return false;
	set_budget(bisection, quest->request.budget);
	bisection->result = outcome_new();
	return collection_store_traces(collection, error) &&
	       track_update(collection->store, error) &&
	       order_own_branch(collection->store, bisection->commits, quest->home, error);
}

static bool
carry_out(Bisection *bisection, bool *placed, GError **error)
{
	int64_t suspects = (int64_t)bad_end(bisection);

	collection_tell(
		&bisection->collection, NEWS_NOTE,
		"comparing %s with %s, %" PRId64 " commit%s later, in %u setup%s; the budget is "
		"%" PRId64 " replay%s",
		name_of_commit(bisection, 0), name_of_commit(bisection, bad_end(bisection)),
		suspects, plural(suspects), bisection->probes->len, plural(bisection->probes->len),
		bisection->budget, plural(bisection->budget));

	g_autoptr(GArray) findings = compare_ends(bisection, error);

	if (!findings || !findings->len)
		return findings != NULL;
	note_other_findings(bisection, findings);
	return search_commits(bisection, &g_array_index(findings, Finding, 0), placed, error);
}

Table *
bisect(Farm *farm, Store *store, const CollectOptions *options, const BisectRequest *request,
       bool *placed, GError **error)
{
	Quest quest = { *request, options->branch ? options->branch : DEFAULT_BRANCH };
	g_auto(Bisection) bisection = { 0 };

	*placed = false;

	bool done = track_update(store, error) &&
		    (!request->event || take_event(&quest, farm, store, error)) &&
		    collection_init(&bisection.collection, farm, store, options, error) &&
		    set_up(&bisection, &quest, error) && carry_out(&bisection, placed, error);

	texts_release(&quest.texts);
	return done ? g_steal_pointer(&bisection.result) : NULL;
}
