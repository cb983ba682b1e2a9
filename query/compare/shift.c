#include "shift.h"

#include "pairing.h"

#include "framehouse/siblings.h"

static Table *
ask(const ShiftSides *sides, const char *statement, const char *device, GError **error)
{
	return store_query(sides->store, statement,
			   BIND({ "base_build", integer_value(sides->base_build) },
				{ "build", integer_value(sides->build) },
				{ "device", text_value(device) }),
			   error);
}

/* From @before to @after as a logarithm, positive for the worse. */
static double
worsening(const Table *table, size_t row, double before, double after)
{
	double change = log(after / before);

	return same_text(table_text(table, row, "better"), better_name(BETTER_LOWER)) ? change
										      : -change;
}

/* A workload that runs in several modes or variants counts once. */
static double
change_of_workload(const ShiftSides *sides, const Table *leads, size_t first, size_t end)
{
	g_autoptr(GArray) changes = reals_new();

	for (size_t row = first; row < end; row++)
		reals_add(changes,
			  worsening(leads, row,
				    table_real(leads, row,
					       sides->against_level ? "level" : "base_mean"),
				    table_real(leads, row, "mean")));
	return median_of(changes);
}

GHashTable *
read_common_changes(const ShiftSides *sides, GError **error)
{
	g_autoptr(Table) leads = ask(sides, "query/compare/shift:leads", NULL, error);

	if (!leads)
		return NULL;

	GHashTable *by_device = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	for (size_t first = 0, end; first < leads->rows; first = end) {
		g_autoptr(GArray) changes = reals_new();

		end = table_end_of_group(leads, first, "device");
		for (size_t row = first, next; row < end; row = next) {
			next = table_end_of_group(leads, row, "device workload");
			reals_add(changes, change_of_workload(sides, leads, row, next));
		}

		double change = common_change(changes);

		/* With too few workloads, a device can neither show a shift nor deny one. */
		if (changes->len >= WORKLOADS_TO_SHIFT)
			g_hash_table_insert(by_device,
					    (char *)intern(table_text(leads, first, "device")),
					    g_memdup2(&change, sizeof(change)));
	}
	return by_device;
}

double
common_change_of(GHashTable *changes, const char *device)
{
	const double *change = g_hash_table_lookup(changes, device);

	return change ? *change : 0;
}

/* Machines do not slow down together, so a shift that half of the others share is the build's. */
static bool
others_moved_too(GHashTable *changes, const char *device, double size, GString *evidence)
{
	GHashTableIter each;
	void *name, *change;
	int others = 0, moved = 0;

	g_hash_table_iter_init(&each, changes);
	while (g_hash_table_iter_next(&each, &name, &change)) {
		if (name == device)
			continue;
		others++;
		moved += moves_along(*(const double *)change, size);
	}
	if (others)
		g_string_append_printf(evidence, "%d of %d other device%s moved too", moved, others,
				       plural(others));
	else
		g_string_append(evidence, "no other device has both builds to compare");
	return moved > 0 && 2 * moved >= others;
}

static bool
add_conditions(const ShiftSides *sides, const char *device, GString *evidence, GError **error)
{
	g_autoptr(Table) means = ask(sides, "query/compare/shift:conditions", device, error);
	bool recorded = false, differ = false;

	if (!means)
		return false;
	for (size_t row = 0; row < means->rows; row++) {
		const Condition *condition = condition_of_metric(table_text(means, row, "metric"));
		double before = table_real(means, row, "base_value"),
		       after = table_real(means, row, "value");

		if (!condition || isnan(before) || isnan(after))
			continue;
		recorded = true;
		if (!condition_differs(condition, before, after))
			continue;

		g_autofree char *values = describe_condition(condition, before, after);

		g_string_append_printf(evidence, "; the %s differs, %s", condition->title, values);
		differ = true;
	}
	if (!differ)
		g_string_append(evidence, recorded ? "; clocks and heat are the same"
						   : "; clocks and heat were not recorded");
	return true;
}

/*
 * How much worse the build is than those runs of the base that came after its own first. NAN unless
 * the base also ran before, which shows that the later runs were meant as a control.
 */
static double
change_from_control(const ShiftSides *sides, const Table *runs, size_t first, size_t end)
{
	g_autoptr(GArray) own = reals_new(), control = reals_new();

	if (table_integer(runs, first, "build_id") != sides->base_build)
		return NAN;
	for (size_t row = first; row < end; row++) {
		if (table_integer(runs, row, "build_id") == sides->build)
			reals_add(own, table_real(runs, row, "value"));
		else if (own->len)
			reals_add(control, table_real(runs, row, "value"));
	}
	return worsening(runs, first, median_of(control), median_of(own));
}

static ShiftCause
weigh_control(const ShiftSides *sides, const Table *runs, double size, GString *evidence)
{
	g_autoptr(GArray) changes = reals_new();

	for (size_t first = 0, end; first < runs->rows; first = end) {
		end = table_end_of_group(runs, first, "setup_id");

		double change = change_from_control(sides, runs, first, end);

		if (!isnan(change))
			reals_add(changes, change);
	}
	if (!changes->len) {
		g_string_append(
			evidence,
			"; run the earlier build again, and if that has moved too it is the machine");
		return SHIFT_UNEXPLAINED;
	}
	if (median_of(changes) / size >= 0.5) {
		g_string_append(evidence, "; the earlier build was run again and has not moved");
		return SHIFT_OF_BUILD;
	}
	g_string_append(evidence, "; the earlier build was run again and has moved too");
	return SHIFT_OF_MACHINE;
}

bool
weigh_shift(const ShiftSides *sides, GHashTable *changes, const char *device, double size,
	    ShiftCause *cause, GString *evidence, GError **error)
{
	static const char *const conclusions[] = {
		[SHIFT_UNEXPLAINED] = "it may be the machine or the build: ",
		[SHIFT_OF_MACHINE] = "it is the machine: ",
		[SHIFT_OF_BUILD] = "it is the build: ",
	};
	g_autoptr(Table) runs = ask(sides, "query/compare/shift:runs", device, error);
	bool shared = others_moved_too(changes, device, size, evidence);

	if (!runs || !add_conditions(sides, device, evidence, error))
		return false;
	/* Clocks and heat settle nothing, since a driver can change them too. */
	*cause = weigh_control(sides, runs, size, evidence);
	if (*cause == SHIFT_UNEXPLAINED && shared)
		*cause = SHIFT_OF_BUILD;
	g_string_prepend(evidence, conclusions[*cause]);
	return true;
}
