/* Groups steps into events, and keeps an event's id, and so its triage, while its steps move. */
#include "fitting.h"

#include "framehouse/history.h"

#include <inttypes.h>

/* Distances in builds that the setup has runs of. Metrics may disagree by one on where a step is.
 */
#define SAME_EVENT_DISTANCE 1
#define FURTHEST_MOVE 2

typedef struct {
	Store *store;
	const char *branch;
	const GArray *builds;
	GHashTable *places; /* a build's interned name -> its place, plus one */
	Table *stored;
	bool *taken; /* for each stored event */
	Table *fresh;
	GPtrArray *fresh_steps; /* each holds a row of @fresh, negated, until ids are reserved */
} Matching;

/* How many of the setup's builds come before @place. */
static int64_t
rank_of(const SetupSteps *setup, size_t place)
{
	size_t low = 0, high = setup->places->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if ((size_t)integer_at(setup->places, middle) < place)
			low = middle + 1;
		else
			high = middle;
	}
	return (int64_t)low;
}

static int64_t
distance_to_stored(const Matching *matching, const SetupSteps *setup, const FoundStep *step,
		   size_t row)
{
	const Table *stored = matching->stored;

	if (matching->taken[row] || table_integer(stored, row, "setup_id") != setup->setup ||
	    !same_text(table_text(stored, row, "direction"), step->direction))
		return INT64_MAX;

	size_t own = GPOINTER_TO_SIZE(
		g_hash_table_lookup(matching->places, intern(table_text(stored, row, "build"))));
	size_t previous = GPOINTER_TO_SIZE(g_hash_table_lookup(
		matching->places, intern(table_text(stored, row, "previous_build"))));

	if (!own && !previous)
		return INT64_MAX;
	return ABS(rank_of(setup, own ? own - 1 : previous) - rank_of(setup, step->place));
}

static const char *
name_at(const Matching *matching, size_t place)
{
	return g_array_index(matching->builds, PlacedBuild, place).name;
}

/* Gives @leader the first free stored event at exactly @distance, if there is one. */
static bool
take_stored(Matching *matching, const SetupSteps *setup, FoundStep *leader, int64_t distance,
	    GError **error)
{
	const char *build = name_at(matching, leader->place),
		   *previous = name_at(matching, leader->previous_place);

	for (size_t row = 0; row < matching->stored->rows && !leader->event; row++) {
		if (distance_to_stored(matching, setup, leader, row) != distance)
			continue;
		matching->taken[row] = true;
		leader->event = table_integer(matching->stored, row, "id");
		if (!same_text(build, table_text(matching->stored, row, "build")) ||
		    !same_text(previous, table_text(matching->stored, row, "previous_build")))
			return store_execute(matching->store, "schema/series/events:move",
					     BIND({ "id", integer_value(leader->event) },
						  { "build", text_value(build) },
						  { "previous_build", text_value(previous) }),
					     error);
	}
	return true;
}

static int
compare_clarity(const void *a, const void *b)
{
	double x = ((const FoundStep *)a)->step.clarity, y = ((const FoundStep *)b)->step.clarity;

	return (x < y) - (x > y);
}

static int
compare_places(const void *a, const void *b)
{
	size_t x = (*(FoundStep *const *)a)->place, y = (*(FoundStep *const *)b)->place;

	return (x > y) - (x < y);
}

/* The clearest step leads, and takes with it at most one step of each other series. */
static void
find_leaders(SetupSteps *setup, FoundStep **leader_of, GPtrArray *leaders)
{
	FoundStep *steps = &g_array_index(setup->steps, FoundStep, 0);

	for (size_t i = 0; i < setup->steps->len; i++) {
		if (leader_of[i])
			continue;

		g_autoptr(GHashTable) series = g_hash_table_new(NULL, NULL);

		g_ptr_array_add(leaders, &steps[i]);
		for (int64_t distance = 0; distance <= SAME_EVENT_DISTANCE; distance++)
			for (size_t j = i; j < setup->steps->len; j++)
				if (!leader_of[j] &&
				    same_text(steps[j].direction, steps[i].direction) &&
				    ABS(rank_of(setup, steps[j].place) -
					rank_of(setup, steps[i].place)) == distance &&
				    g_hash_table_add(series, GSIZE_TO_POINTER(steps[j].series)))
					leader_of[j] = &steps[i];
	}
	g_ptr_array_sort(leaders, compare_places);
}

static bool
match_setup(Matching *matching, SetupSteps *setup, GError **error)
{
	g_autofree FoundStep **leader_of = g_new0(FoundStep *, setup->steps->len);
	g_autoptr(GPtrArray) leaders = g_ptr_array_new();

	g_array_sort(setup->steps, compare_clarity);
	find_leaders(setup, leader_of, leaders);
	for (int64_t distance = 0; distance <= FURTHEST_MOVE; distance++)
		for (size_t i = 0; i < leaders->len; i++)
			if (!take_stored(matching, setup, leaders->pdata[i], distance, error))
				return false;
	for (size_t i = 0; i < leaders->len; i++) {
		FoundStep *leader = leaders->pdata[i];

		if (leader->event)
			continue;
		table_add_row(matching->fresh,
			      ROW(integer_value(0), integer_value(setup->setup),
				  text_value(matching->branch), text_value(leader->direction),
				  text_value(name_at(matching, leader->place)),
				  text_value(name_at(matching, leader->previous_place)),
				  text_value("new")));
		leader->event = -(int64_t)matching->fresh->rows;
	}
	for (size_t i = 0; i < setup->steps->len; i++) {
		FoundStep *step = &g_array_index(setup->steps, FoundStep, i);

		g_assert(leader_of[i]);
		step->event = leader_of[i]->event;
		if (step->event < 0)
			g_ptr_array_add(matching->fresh_steps, step);
	}
	return true;
}

static bool
store_fresh_events(const Matching *matching, GError **error)
{
	int64_t first;

	if (!matching->fresh->rows)
		return true;
	if (!store_query_integer(matching->store, "schema/catalogue:reserve_ids",
				 BIND({ "name", text_value("event") },
				      { "count", integer_value((int64_t)matching->fresh->rows) }),
				 &first, error))
		return false;
	for (size_t row = 0; row < matching->fresh->rows; row++)
		table_set(matching->fresh, row, "id", integer_value(first + (int64_t)row));
	for (size_t i = 0; i < matching->fresh_steps->len; i++) {
		FoundStep *step = matching->fresh_steps->pdata[i];

		step->event = first - step->event - 1;
	}
	return store_load_table(matching->store, "events", matching->fresh, error);
}

bool
assign_events(Store *store, const char *branch, const GArray *builds, GArray *setups,
	      GError **error)
{
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) ids = integers_new();

	for (size_t i = 0; i < setups->len; i++)
		if (g_array_index(setups, SetupSteps, i).steps->len)
			integers_add(ids, g_array_index(setups, SetupSteps, i).setup);
	if (!ids->len)
		return true;
	for (size_t i = 0; i < builds->len; i++)
		g_hash_table_insert(places, (char *)g_array_index(builds, PlacedBuild, i).name,
				    GSIZE_TO_POINTER(i + 1));

	g_autoptr(Table) stored = store_query(
		store, "schema/series/events:of_setups",
		BIND({ "setups", integer_list_value(ids) }, { "branch", text_value(branch) }),
		error);
	g_autofree bool *taken = g_new0(bool, stored ? stored->rows + 1 : 1);
	g_autoptr(Table) fresh =
		table_new("id setup_id branch direction build previous_build state");
	g_autoptr(GPtrArray) fresh_steps = g_ptr_array_new();
	Matching matching = { store, branch, builds, places, stored, taken, fresh, fresh_steps };

	for (size_t i = 0; stored && i < setups->len; i++)
		if (g_array_index(setups, SetupSteps, i).steps->len &&
		    !match_setup(&matching, &g_array_index(setups, SetupSteps, i), error))
			return false;
	return stored && store_fresh_events(&matching, error);
}

Table *
store_triage(Store *store, int64_t event, const char *state, const char *note, const char *bug,
	     GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);
	g_autoptr(Table) marked = transaction
					  ? store_query(store, "schema/series/events:triage",
							BIND({ "id", integer_value(event) },
							     { "state", text_value(state) },
							     { "note", text_value(intern(note)) },
							     { "bug", text_value(intern(bug)) }),
							error)
					  : NULL;

	if (marked && !marked->rows)
		fail(error, ERROR_USAGE,
		     "there is no event %" PRId64 "; 'framehouse regressions --all' lists them",
		     event);
	return marked && marked->rows && transaction_commit(transaction, error)
		       ? g_steal_pointer(&marked)
		       : NULL;
}
