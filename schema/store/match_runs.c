/* Finds out which captures are stored already, and which stored run takes the others. */
#include "revision.h"

#include <inttypes.h>

typedef struct {
	int64_t run;
	Labels labels;
} Holder;

/* Maps the hash of each capture in @runs to the stored runs that hold it, an array of Holder. */
static GHashTable *
find_holders(Store *store, const GPtrArray *runs, GError **error)
{
	g_autoptr(GPtrArray) hashes = g_ptr_array_new();

	for (size_t i = 0; i < runs->len; i++) {
		const Run *run = runs->pdata[i];

		for (size_t j = 0; j < run->captures->len; j++)
			g_ptr_array_add(hashes, ((Capture *)run->captures->pdata[j])->hash.digits);
	}

	g_autoptr(Table) stored = store_query(store, "schema/store/catalogue:captures_with_hashes",
					      BIND({ "hashes", text_list_value(hashes) }), error);

	if (!stored)
		return NULL;

	GHashTable *holders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						    (GDestroyNotify)g_array_unref);

	for (size_t row = 0; row < stored->rows; row++) {
		const char *hash = table_text(stored, row, "hash");
		Holder holder = { table_integer(stored, row, "id"), labels_of_row(stored, row) };

		if (!g_hash_table_contains(holders, hash))
			g_hash_table_insert(holders, g_strdup(hash),
					    g_array_new(FALSE, FALSE, sizeof(Holder)));
		g_array_append_val((GArray *)g_hash_table_lookup(holders, hash), holder);
	}
	return holders;
}

static bool
holds(const GArray *holders, int64_t run)
{
	for (size_t i = 0; holders && i < holders->len; i++)
		if (g_array_index(holders, Holder, i).run == run)
			return true;
	return false;
}

/* A run is stored already if its primary capture is, under the same labels and any @kept_id. */
static void
match_run(Run *run, GHashTable *holders, int64_t kept_id)
{
	const GArray *of_primary = g_hash_table_lookup(holders, run_primary(run)->hash.digits);

	run->id = run->add_to;
	run->twin = 0;
	for (size_t i = 0; of_primary && i < of_primary->len; i++) {
		const Holder *holder = &g_array_index(of_primary, Holder, i);

		if (!run->id && (!kept_id || kept_id == holder->run) &&
		    memcmp(&holder->labels, &run->labels, sizeof(Labels)) == 0)
			run->id = holder->run;
		else if (holder->run != run->id)
			run->twin = holder->run;
	}
	run->is_new = !run->id;
	for (size_t i = 0; i < run->captures->len; i++) {
		Capture *capture = run->captures->pdata[i];

		capture->already_stored =
			holds(g_hash_table_lookup(holders, capture->hash.digits), run->id);
		for (size_t j = 0; j < i; j++)
			capture->already_stored |=
				same_text(((const Capture *)run->captures->pdata[j])->hash.digits,
					  capture->hash.digits);
	}
}

/* Two profiles in one run would count every call twice. */
static bool
check_one_profile(Store *store, Run *run, GError **error)
{
	g_autoptr(Table) stored = NULL;
	int profiles = 0;

	if (!run->is_new) {
		stored = store_query(store, "schema/store/catalogue:run",
				     BIND({ "run", integer_value(run->id) }), error);
		if (!stored)
			return false;
		if (!stored->rows)
			return fail(error, ERROR_USAGE, "there is no run %" PRId64, run->id);
		run->labels = labels_of_row(stored, 0);
		for (size_t row = 0; row < stored->rows; row++)
			profiles += table_integer(stored, row, "calls") > 0;
	}
	for (size_t i = 0; i < run->captures->len; i++) {
		const Capture *capture = run->captures->pdata[i];

		if (!capture->already_stored && capture->call_count > 0 && ++profiles > 1)
			return fail(
				error, ERROR_INPUT,
				"%s: a run holds the calls of one replay only; 'framehouse merge' joins a CPU and a GPU replay",
				capture->name);
	}
	return true;
}

bool
store_match_runs_as(Store *store, GPtrArray *runs, GHashTable *kept_ids, GError **error)
{
	g_autoptr(GHashTable) holders = find_holders(store, runs, error);

	for (size_t i = 0; holders && i < runs->len; i++) {
		Run *run = runs->pdata[i];

		match_run(run, holders,
			  kept_ids ? (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(kept_ids, run))
				   : 0);
		if ((run->add_to || run_adds_anything(run)) &&
		    !check_one_profile(store, run, error))
			return false;
	}
	return holders != NULL;
}

bool
store_match_runs(Store *store, GPtrArray *runs, GError **error)
{
	return store_match_runs_as(store, runs, NULL, error);
}
