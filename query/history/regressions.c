/* Changes, one row for each event, with what is most to blame. */
#include "../compare/explain.h"
#include "../compare/shift.h"

#include "framehouse/history.h"
#include "framehouse/pictures.h"

#include <inttypes.h>

#define MOST_BETWEEN_NAMED 4

#define COLUMNS                                                                                         \
	"id " SETUP_COLUMNS                                                                             \
	" branch previous_build between build position builds_between metric unit "                     \
	"base_value value percent direction metrics state undone_by culprit function program note bug " \
	"scope workloads evidence group first_frame shader"

/* An event, as the rows of `changes` that it has, the leading one first. */
typedef struct {
	const Table *changes;
	size_t first, end;
} EventRows;

static const char *
text_of(const EventRows *event, const char *column)
{
	return table_text(event->changes, event->first, column);
}

static int64_t
integer_of(const EventRows *event, const char *column)
{
	return table_integer(event->changes, event->first, column);
}

/* A part that changed the other way, or in another phase than start-up's, explains nothing. */
static const Part *
most_to_blame(const GArray *parts, const EventRows *event)
{
	bool is_worse = direction_from_name(text_of(event, "direction")) == DIRECTION_WORSE;
	bool of_startup = g_str_has_prefix(text_of(event, "metric"), "startup");

	for (size_t i = 0; i < parts->len; i++) {
		const Part *part = part_at(parts, i);

		if (part->matters && (part->effect_ns > 0) == is_worse &&
		    (!of_startup || part->culprit.phase == CALL_PHASE_STARTUP))
			return part;
	}
	return NULL;
}

static void
set_culprit(Table *events, size_t row, const Culprit *culprit, const char *text)
{
	table_set(events, row, "culprit", text_value(text));
	table_set(events, row, "function", text_value(culprit->function));
	table_set(events, row, "program", integer_value(culprit->program));
	table_set(events, row, "shader", text_value(culprit->shader));
}

static char *
describe_part(const Part *part)
{
	const char *doubt = part_is_sure(part) || isnan(part->p_value) ? "" : "perhaps ";

	if (!part->culprit.function)
		return g_strdup_printf("%s%s on %s: %s", doubt, part->process, part->engine,
				       cause_of_part(part));

	g_autofree char *calls = describe_culprit(&part->culprit, cause_of_part(part));

	return g_strconcat(doubt, calls, NULL);
}

/* Where only totals stepped, the culprit is what `explain` says of the two builds. */
static bool
explain_totals(Store *store, const EventRows *event, Table *events, size_t row, GError **error)
{
	g_autoptr(Selection) bad = selection_of_row(store, event->changes, event->first),
			     good = selection_copy(bad);
	g_autoptr(Table) ignored = table_new(NULL);

	selection_set(good, LABEL_BUILD, text_of(event, "previous_build"));

	g_autoptr(GError) cause = NULL;
	g_autoptr(Pairing) pairing = pairing_new(good, bad, ignored, &cause);

	/* Series that are not fitted yet may name runs that have gone. */
	if (error_is(cause, ERROR_USAGE) || (pairing && !pairing->pairs->len))
		return true;
	if (!pairing)
		return fail_from(error, ERROR_STORE, g_steal_pointer(&cause));

	g_autoptr(GArray) parts =
		rank_parts(pair_at(pairing->pairs, 0), CLOCK_EITHER, ignored, error);

	if (!parts)
		return false;

	const Part *part = most_to_blame(parts, event);

	if (part) {
		g_autofree char *text = describe_part(part);

		set_culprit(events, row, &part->culprit, text);
	}
	return true;
}

static int64_t
count_workloads(const EventRows *event)
{
	g_autoptr(GHashTable) workloads = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t row = event->first; row < event->end; row++)
		g_hash_table_add(workloads, (char *)table_text(event->changes, row, "workload"));
	return g_hash_table_size(workloads);
}

static bool
explain_shift(Store *store, const EventRows *event, Table *events, size_t row, GError **error)
{
	const ShiftSides sides = { store, integer_of(event, "previous_build_id"),
				   integer_of(event, "build_id"), true };
	g_autoptr(GHashTable) changes = read_common_changes(&sides, error);
	g_autoptr(GString) evidence = g_string_new(NULL);
	double size = fabs(log1p(table_real(event->changes, event->first, "percent") / 100));
	ShiftCause cause;

	if (direction_from_name(text_of(event, "direction")) == DIRECTION_BETTER)
		size = -size;
	if (!changes || !weigh_shift(&sides, changes, intern(text_of(event, "device")), size,
				     &cause, evidence, error))
		return false;
	for (int key = LABEL_WORKLOAD; key <= KEY_MODE; key++)
		if (is_setup_key(key))
			table_set(events, row, key_name(key), text_value(NULL));
	table_set(events, row, "culprit", text_value("all workloads of the device"));
	table_set(events, row, "evidence", text_value(evidence->str));
	return true;
}

static bool
add_culprit(Store *store, const EventRows *event, Table *events, size_t row, GError **error)
{
	Culprit culprit = culprit_of_row(event->changes, event->first);

	if (same_text(text_of(event, "scope"), "device"))
		return explain_shift(store, event, events, row, error);
	if (integer_of(event, "first_frame") != ABSENT) {
		g_autofree char *text = describe_picture_change(integer_of(event, "first_frame"));

		set_culprit(events, row, &culprit, text);
		return true;
	}
	if (culprit.function) {
		double change = table_real(event->changes, event->first, "percent");
		g_autofree char *text =
			describe_culprit(&culprit, cause_of_change(culprit.phase, change));

		set_culprit(events, row, &culprit, text);
		return true;
	}
	if (mode_flags(text_of(event, "mode")) & MODE_RESULT)
		return true;
	return explain_totals(store, event, events, row, error);
}

static bool
add_builds_between(Store *store, Table *events, size_t row, GError **error)
{
	if (table_integer(events, row, "builds_between") <= 0)
		return true;

	g_autoptr(Table) builds =
		store_query(store, "query/history/regressions:between",
			    BIND({ "branch", *table_cell(events, row, "branch") },
				 { "position", *table_cell(events, row, "position") },
				 { "count", *table_cell(events, row, "builds_between") }),
			    error);
	g_autoptr(GString) names = g_string_new(NULL);

	if (!builds)
		return false;
	for (size_t i = 0; i < builds->rows; i++) {
		if (builds->rows <= MOST_BETWEEN_NAMED || i == 0 || i + 1 == builds->rows)
			g_string_append_printf(names, "%s%s", i ? " " : "",
					       table_text(builds, i, "build"));
		else if (i == 1)
			g_string_append_printf(names, " (%zu more)", builds->rows - 2);
	}
	table_set(events, row, "between", text_value(names->str));
	return true;
}

static bool
add_event(Store *store, const EventRows *event, Table *events, GError **error)
{
	size_t row = table_copy_row(events, event->changes, event->first);

	table_set(events, row, "id", integer_value(integer_of(event, "event_id")));
	table_set(events, row, "metrics", integer_value((int64_t)(event->end - event->first)));
	table_set(events, row, "workloads", integer_value(count_workloads(event)));
	return add_builds_between(store, events, row, error) &&
	       add_culprit(store, event, events, row, error);
}

/* A program's number, and a metric that has no culprit, mean something only within one workload. */
static char *
cause_key(const Table *events, size_t row)
{
	static const char *const shared[] = { "branch",	   "previous_build", "build",
					      "direction", "state",	     "undone_by",
					      "culprit",   "note",	     "bug" };
	GString *key = g_string_new(NULL);
	bool has_culprit = table_text(events, row, "culprit") != NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(shared); i++) {
		const char *text = table_text(events, row, shared[i]);

		g_string_append_printf(key, "%s\n", text ? text : "");
	}
	if (!has_culprit || table_integer(events, row, "program") > 0)
		g_string_append_printf(key, "%s\n", table_text(events, row, "workload"));
	if (!has_culprit)
		g_string_append(key, table_text(events, row, "metric"));
	return g_string_free(key, FALSE);
}

/* Gives each event the id of the first that has its cause, and moves it up beside that one. */
static size_t
group_by_cause(Table *events)
{
	g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree double *ranks = g_new(double, events->rows);

	for (size_t row = 0; row < events->rows; row++) {
		g_autofree char *key = cause_key(events, row);

		if (!g_hash_table_contains(firsts, key))
			g_hash_table_insert(firsts, g_strdup(key), GSIZE_TO_POINTER(row));

		size_t first = GPOINTER_TO_SIZE(g_hash_table_lookup(firsts, key));

		table_set(events, row, "group", *table_cell(events, first, "id"));
		ranks[row] = -(double)first;
	}
	table_rank(events, ranks);
	return g_hash_table_size(firsts);
}

static int
compare_newest_first(const void *a, const void *b)
{
	return COMPARE(integer_of(b, "position"), integer_of(a, "position"));
}

static GArray *
events_in(const Table *changes, const GPtrArray *builds)
{
	GArray *events = g_array_new(FALSE, FALSE, sizeof(EventRows));

	for (size_t first = 0, end; first < changes->rows; first = end) {
		end = table_end_of_group(changes, first, "event_id");

		EventRows event = { changes, first, end };

		if (!builds ||
		    g_ptr_array_find_with_equal_func((GPtrArray *)builds, text_of(&event, "build"),
						     g_str_equal, NULL))
			g_array_append_val(events, event);
	}
	g_array_sort(events, compare_newest_first);
	return events;
}

static void
keep_groups(Table *events, int64_t limit)
{
	size_t end = 0;

	for (int64_t group = 0; group < limit && end < events->rows; group++)
		end = table_end_of_group(events, end, "group");
	table_limit(events, (int64_t)end);
}

/* Culprits take time to find, so older builds are left alone once there are enough causes. */
static Table *
list_events(Store *store, const GArray *found, int64_t limit, GError **error)
{
	g_autoptr(Table) events = table_new(COLUMNS);
	size_t next = 0;

	while (next < found->len && (!limit || group_by_cause(events) < (size_t)limit)) {
		int64_t position = integer_of(&g_array_index(found, EventRows, next), "position");

		for (; next < found->len &&
		       integer_of(&g_array_index(found, EventRows, next), "position") == position;
		     next++)
			if (!add_event(store, &g_array_index(found, EventRows, next), events,
				       error))
				return NULL;
	}
	group_by_cause(events);
	keep_groups(events, limit);
	events->omitted += found->len - next;
	return g_steal_pointer(&events);
}

Table *
query_regressions(const Selection *selection, bool all, int64_t limit, GError **error)
{
	g_autoptr(GArray) setups = selection_setups_alone(selection, error);

	if (!setups)
		return NULL;

	g_autoptr(Table) changes = selection_query(
		selection, all ? "query/history/regressions:all" : "query/history/regressions:open",
		BIND({ "setups", integer_list_value(setups) }), error);

	if (!changes)
		return NULL;

	g_autoptr(GArray) found = events_in(changes, selection->values[LABEL_BUILD]);
	Table *events = list_events(selection->store, found, limit, error);

	if (events && !events->rows)
		table_note(events, all ? "no changes" : "no open regressions");
	return events;
}

Table *
query_event(Store *store, int64_t id, GError **error)
{
	g_autoptr(Table) changes = store_query(store, "query/history/regressions:event",
					       BIND({ "event", integer_value(id) }), error);

	if (!changes)
		return NULL;
	if (!changes->rows) {
		fail(error, ERROR_USAGE, "there is no event %" PRId64, id);
		return NULL;
	}

	g_autoptr(GArray) found = events_in(changes, NULL);

	return list_events(store, found, 0, error);
}
