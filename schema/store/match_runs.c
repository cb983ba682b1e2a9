/* Finds out which captures are stored already, and which stored run takes the others. */
#include "revision.h"

#include <inttypes.h>

typedef struct {
	int64_t run, capture;
	bool excluded;
	Labels labels;
} Holder;

/* Labels are interned. */
static bool
same_labels(const Labels *a, const Labels *b)
{
	return memcmp(a, b, sizeof(Labels)) == 0;
}

static size_t
count_beginnings(const Capture *capture)
{
	return capture->beginnings ? capture->beginnings->len : 0;
}

static char *
beginning_at(const Capture *capture, size_t number)
{
	return g_array_index(capture->beginnings, Hash, number).digits;
}

static GPtrArray *
hashes_of(const GPtrArray *runs)
{
	GPtrArray *hashes = g_ptr_array_new();

	for (size_t i = 0; i < runs->len; i++) {
		const Run *run = runs->pdata[i];

		for (size_t j = 0; j < run->captures->len; j++) {
			Capture *capture = run->captures->pdata[j];

			g_ptr_array_add(hashes, capture->hash.digits);
			for (size_t k = 0; k < count_beginnings(capture); k++)
				g_ptr_array_add(hashes, beginning_at(capture, k));
		}
	}
	return hashes;
}

/* Maps the hashes of the captures in @runs, and of their beginnings, to arrays of Holder. */
static GHashTable *
find_holders(Store *store, const GPtrArray *runs, GError **error)
{
	g_autoptr(GPtrArray) hashes = hashes_of(runs);
	g_autoptr(Table) stored = store_query(store, "schema/store/catalogue:captures_with_hashes",
					      BIND({ "hashes", text_list_value(hashes) }), error);

	if (!stored)
		return NULL;

	GHashTable *holders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						    (GDestroyNotify)g_array_unref);

	for (size_t row = 0; row < stored->rows; row++) {
		const char *hash = table_text(stored, row, "hash");
		Holder holder = { table_integer(stored, row, "id"),
				  table_integer(stored, row, "capture_id"),
				  table_integer(stored, row, "excluded"),
				  labels_of_row(stored, row) };

		if (!g_hash_table_contains(holders, hash))
			g_hash_table_insert(holders, g_strdup(hash),
					    g_array_new(FALSE, FALSE, sizeof(Holder)));
		g_array_append_val((GArray *)g_hash_table_lookup(holders, hash), holder);
	}
	return holders;
}

/* The capture with that hash in a stored run, or 0. */
static int64_t
capture_in_run(GHashTable *holders, const char *hash, int64_t run)
{
	const GArray *all = g_hash_table_lookup(holders, hash);

	for (size_t i = 0; run && all && i < all->len; i++)
		if (g_array_index(all, Holder, i).run == run)
			return g_array_index(all, Holder, i).capture;
	return 0;
}

/*
 * The stored run that holds @hash under the labels of @run and any @kept_id, or 0. Where one of
 * several is set aside, a copy of it must not be taken for the one that counts.
 */
static int64_t
holder_with_labels(GHashTable *holders, const char *hash, const Run *run, int64_t kept_id)
{
	const GArray *all = g_hash_table_lookup(holders, hash);
	int64_t found = 0;

	for (size_t i = 0; all && i < all->len; i++) {
		const Holder *holder = &g_array_index(all, Holder, i);

		if ((kept_id && kept_id != holder->run) ||
		    !same_labels(&holder->labels, &run->labels))
			continue;
		if (holder->excluded == run->excluded)
			return holder->run;
		if (!found)
			found = holder->run;
	}
	return found;
}

static int64_t
other_holder(GHashTable *holders, const char *hash, int64_t run)
{
	const GArray *all = g_hash_table_lookup(holders, hash);

	for (size_t i = all ? all->len : 0; i-- > 0;)
		if (g_array_index(all, Holder, i).run != run)
			return g_array_index(all, Holder, i).run;
	return 0;
}

static void
match_capture(const Run *run, size_t number, GHashTable *holders)
{
	Capture *capture = run->captures->pdata[number];

	capture->already_stored = capture_in_run(holders, capture->hash.digits, run->id) != 0;
	for (size_t i = 0; i < number; i++)
		if (same_text(((const Capture *)run->captures->pdata[i])->hash.digits,
			      capture->hash.digits))
			capture->already_stored = true;
	capture->replaces = 0;
	if (capture->already_stored)
		return;
	for (size_t i = count_beginnings(capture); i-- > 0 && !capture->replaces;)
		capture->replaces = capture_in_run(holders, beginning_at(capture, i), run->id);
}

/* A run is stored already if its primary capture is, or a beginning of that, under its labels. */
static void
match_run(Run *run, GHashTable *holders, int64_t kept_id)
{
	const Capture *primary = run_primary(run);

	run->id = run->add_to;
	if (!run->id)
		run->id = holder_with_labels(holders, primary->hash.digits, run, kept_id);
	for (size_t i = count_beginnings(primary); i-- > 0 && !run->id;)
		run->id = holder_with_labels(holders, beginning_at(primary, i), run, kept_id);
	run->is_new = !run->id;
	run->twin = other_holder(holders, primary->hash.digits, run->id);
	for (size_t i = 0; i < run->captures->len; i++)
		match_capture(run, i, holders);
}

/* The longer file is not at hand, so it cannot be known for sure that this is its beginning. */
static bool
find_longer_twin(Store *store, Run *run, GError **error)
{
	const Capture *primary = run_primary(run);

	run->longer_twin = 0;
	if (!run->is_new || primary->file_bytes < (int64_t)LONGEST_HEAD_BYTES)
		return true;

	g_autoptr(Table) longer =
		store_query(store, "schema/store/catalogue:longer_files",
			    BIND({ "head", text_value(primary->head_hash.digits) },
				 { "bytes", integer_value(primary->file_bytes) }),
			    error);

	if (!longer)
		return false;
	for (size_t row = 0; row < longer->rows; row++) {
		Labels labels = labels_of_row(longer, row);

		if (same_labels(&labels, &run->labels))
			run->longer_twin = table_integer(longer, row, "id");
	}
	return true;
}

static bool
is_replaced(const Run *run, int64_t capture)
{
	for (size_t i = 0; i < run->captures->len; i++)
		if (((const Capture *)run->captures->pdata[i])->replaces == capture)
			return true;
	return false;
}

/* Two profiles in one run would count every call twice. */
static bool
check_one_profile(Store *store, Run *run, GError **error)
{
	g_autoptr(Table) stored = NULL;
	int profiles = 0;
	bool has_work = false;

	if (!run->is_new) {
		stored = store_query(store, "schema/store/catalogue:run",
				     BIND({ "run", integer_value(run->id) }), error);
		if (!stored)
			return false;
		if (!stored->rows)
			return fail(error, ERROR_USAGE, "there is no run %" PRId64, run->id);
		run->labels = labels_of_row(stored, 0);
	}
	for (size_t row = 0; stored && row < stored->rows; row++) {
		if (is_replaced(run, table_integer(stored, row, "capture_id")))
			continue;
		has_work |= table_integer(stored, row, "work_items") > 0;
		if (table_integer(stored, row, "calls") > 0 ||
		    table_integer(stored, row, "work_items") > 0)
			profiles++;
	}
	for (size_t i = 0; i < run->captures->len; i++) {
		const Capture *capture = run->captures->pdata[i];

		if (capture->already_stored || (!capture->call_count && !capture->work_count))
			continue;
		has_work |= capture->work_count > 0;
		if (++profiles > 1 && has_work)
			return fail(
				error, ERROR_INPUT,
				"%s: a run holds only one capture with calls or GPU work, since their times would be counted twice; store this as a run of its own",
				capture->name);
		if (profiles > 1)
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
		if (!find_longer_twin(store, run, error))
			return false;
	}
	return holders != NULL;
}

bool
store_match_runs(Store *store, GPtrArray *runs, GError **error)
{
	return store_match_runs_as(store, runs, NULL, error);
}

Table *
store_sizes_of_files(Store *store, const GPtrArray *head_hashes, GError **error)
{
	return store_query(store, "schema/store/catalogue:sizes_of_files",
			   BIND({ "heads", text_list_value(head_hashes) }), error);
}
