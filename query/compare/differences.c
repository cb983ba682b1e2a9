/* What else differs between the sides of a comparison, and could explain its result. */
#include "pairing.h"

#include "framehouse/render.h"
#include "framehouse/stats.h"
#include "framehouse/track.h"

/* A scan of two profiles takes seconds, so a comparison of many setups makes only so many. */
#define MOST_SCANS 4

static const struct {
	const char *suffix, *title, *unit;
	double least_share, least_amount;
} conditions[] = {
	{ ".gpu_freq_mhz", "GPU frequency", "MHz", 0.03, 0 },
	{ ".gpu_temp_c", "GPU temperature", "°C", 0, 5 },
	{ ".gpu_power_limit_w", "GPU power limit", "W", 0.01, 0 },
};

/* Rows of run_id, name and value for all runs of one side. */
typedef struct {
	Table *table;
	GHashTable *rows;
} Facts;

static void
facts_release(Facts *facts)
{
	table_free(facts->table);
	g_clear_pointer(&facts->rows, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Facts, facts_release)

static bool
facts_read(Facts *facts, const char *statement, const GArray *pairs, bool base, GError **error)
{
	const Pair *first = &g_array_index(pairs, Pair, 0);
	g_autoptr(GArray) runs = runs_of_side(pairs, base);

	facts->table = store_query((base ? first->base : first->other)->store, statement,
				   BIND({ "runs", integer_list_value(runs) }), error);
	facts->rows = facts->table ? rows_by_run(facts->table) : NULL;
	return facts->table != NULL;
}

/* Maps each interned name that a group's runs have to an array of their Values. */
static GHashTable *
values_by_name(const Facts *facts, const RunGroup *group)
{
	GHashTable *values =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);

	for (size_t i = 0; i < group->runs->len; i++) {
		const GArray *rows = g_hash_table_lookup(
			facts->rows, GSIZE_TO_POINTER(integer_at(group->runs, i)));

		for (size_t j = 0; rows && j < rows->len; j++) {
			char *name = (char *)intern(
				table_text(facts->table, (size_t)integer_at(rows, j), "name"));

			if (!g_hash_table_contains(values, name))
				g_hash_table_insert(values, name, g_ptr_array_new());
			g_ptr_array_add(g_hash_table_lookup(values, name),
					(Value *)table_cell(facts->table,
							    (size_t)integer_at(rows, j), "value"));
		}
	}
	return values;
}

static GList *
sorted_names(GHashTable *values)
{
	return g_list_sort(g_hash_table_get_keys(values), (GCompareFunc)strcmp);
}

/* NULL if the runs disagree, as they do on a job's number. */
static const char *
common_text(const GPtrArray *values)
{
	for (size_t i = 1; values && i < values->len; i++)
		if (!same_text(value_text(values->pdata[i]), value_text(values->pdata[0])))
			return NULL;
	return values ? value_text(values->pdata[0]) : "(none)";
}

static void
compare_tags(GHashTable *base, GHashTable *other, const Selection *const *sides, Table *remarks)
{
	g_autoptr(GList) keys = g_list_concat(sorted_names(base), sorted_names(other));

	for (const GList *key = keys; key; key = key->next) {
		const char *a = common_text(g_hash_table_lookup(base, key->data)),
			   *b = common_text(g_hash_table_lookup(other, key->data));

		if ((a || b) && !same_text(a, b) && !tags_get(sides[0]->tags, key->data) &&
		    !tags_get(sides[1]->tags, key->data))
			table_note(remarks, "the tag %s also differs: %s against %s",
				   (char *)key->data, a ? a : "(several)", b ? b : "(several)");
	}
}

static double
median_value(const GPtrArray *values)
{
	g_autoptr(GArray) reals = reals_new();

	for (size_t i = 0; values && i < values->len; i++)
		reals_add(reals, value_real(values->pdata[i]));
	return median_of(reals);
}

static void
compare_conditions(GHashTable *base, GHashTable *other, const Pair *pair, Table *remarks)
{
	g_autoptr(GList) names = sorted_names(base);

	for (const GList *name = names; name; name = name->next) {
		double a = median_value(g_hash_table_lookup(base, name->data)),
		       b = median_value(g_hash_table_lookup(other, name->data));

		for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
			if (!g_str_has_suffix(name->data, conditions[i].suffix) || a == b ||
			    !(fabs(b - a) >=
			      conditions[i].least_amount + conditions[i].least_share * fabs(a)))
				continue;

			g_autofree char *before = readable_quantity(a, conditions[i].unit),
					*after = readable_quantity(b, conditions[i].unit);

			table_warn(
				remarks,
				"the %s differs for %s, which may explain a difference: %s against %s",
				conditions[i].title, group_name(pair->other), before, after);
		}
	}
}

static bool
compare_traces(GHashTable *base, GHashTable *other, const Pair *pair, int *scans, Table *remarks,
	       GError **error)
{
	g_autoptr(GList) hashes = sorted_names(base);
	bool filtered = (mode_flags(pair->base->mode) & MODE_FILTERED) ||
			(mode_flags(pair->other->mode) & MODE_FILTERED);

	if (!hashes || !g_hash_table_size(other))
		return true;
	if (!filtered && (hashes->next || g_hash_table_size(other) > 1))
		table_warn(remarks, "the repetitions of %s do not all replay the same trace",
			   group_name(pair->other));
	if (!filtered && g_hash_table_contains(other, hashes->data))
		return true;
	if (++*scans <= MOST_SCANS)
		return check_same_trace(pair->base->store, integer_at(pair->base->runs, 0),
					pair->other->store, integer_at(pair->other->runs, 0),
					remarks, error);
	table_warn(
		remarks,
		"the sides list other calls for %s; compare it alone to see if the trace differs",
		group_name(pair->other));
	return true;
}

bool
remark_on_differences(const GArray *pairs, const Selection *base, const Selection *other,
		      Table *remarks, GError **error)
{
	enum {
		TAGS,
		CONDITIONS,
		TRACES,
		KINDS
	};
	static const char *const statements[KINDS] = { "query/compare/differences:tags",
						       "query/compare/differences:conditions",
						       "query/compare/differences:profiled" };
	int scans = 0;

	for (int kind = 0; kind < KINDS && pairs->len; kind++) {
		g_auto(Facts) base_facts = { 0 }, other_facts = { 0 };

		if (!facts_read(&base_facts, statements[kind], pairs, true, error) ||
		    !facts_read(&other_facts, statements[kind], pairs, false, error))
			return false;
		for (size_t i = 0;
		     i < pairs->len && base_facts.table->rows + other_facts.table->rows; i++) {
			const Pair *pair = &g_array_index(pairs, Pair, i);
			g_autoptr(GHashTable) a = values_by_name(&base_facts, pair->base),
					      b = values_by_name(&other_facts, pair->other);

			if (kind == TAGS)
				compare_tags(a, b, (const Selection *const[]){ base, other },
					     remarks);
			else if (kind == CONDITIONS)
				compare_conditions(a, b, pair, remarks);
			else if (!compare_traces(a, b, pair, &scans, remarks, error))
				return false;
		}
	}
	for (size_t i = 0; i < pairs->len; i++) {
		const Pair *pair = &g_array_index(pairs, Pair, i);

		if (pair->base->mode != pair->other->mode)
			table_warn(remarks,
				   "the sides were measured in different modes: %s against %s",
				   pair->base->mode, pair->other->mode);
	}
	return true;
}
