/* The calls of some frames, in one run or in two side by side. */
#include "../questions.h"

#include "framehouse/merge.h"

typedef struct {
	const FrameQuestion *question;
	const GRegex *pattern;
	Table *table;
} Listing;

/* A threshold of 0 asks nothing, so that it lets through a call with no time on that clock. */
static bool
is_wanted(const Listing *listing, const Call *call, const char *function)
{
	const FrameQuestion *question = listing->question;

	return MAX(call->field[CALL_CPU], 0) >= question->least_cpu_ns &&
	       MAX(call->field[CALL_GPU], 0) >= question->least_gpu_ns &&
	       g_regex_match(listing->pattern, function, 0, NULL);
}

static bool
list_call(const Call *call, const char *function, void *data, G_GNUC_UNUSED GError **error)
{
	const Listing *listing = data;
	const int64_t *field = call->field;

	if (is_wanted(listing, call, function))
		table_add_row(listing->table,
			      ROW(integer_value(field[CALL_FRAME]), integer_value(field[CALL_NO]),
				  text_value(function), integer_value(field[CALL_PROGRAM]),
				  integer_value(field[CALL_CPU]), integer_value(field[CALL_GPU]),
				  integer_value(field[CALL_PIXELS])));
	return true;
}

static Value
ratio_of(int64_t base, int64_t other)
{
	return real_value(base > 0 && other >= 0 ? (double)other / (double)base : NAN);
}

static void
list_pair(const Listing *listing, const NamedCall *base, const NamedCall *other)
{
	const NamedCall *listed = base ? base : other;
	const Call blank = call_blank();
	const int64_t *a = base ? base->call.field : blank.field,
		      *b = other ? other->call.field : blank.field;

	if ((base && is_wanted(listing, &base->call, base->function)) ||
	    (other && is_wanted(listing, &other->call, other->function)))
		table_add_row(listing->table,
			      ROW(integer_value(listed->call.field[CALL_FRAME]),
				  integer_value(listed->call.field[CALL_NO]),
				  text_value(listed->function),
				  integer_value(listed->call.field[CALL_PROGRAM]),
				  integer_value(a[CALL_CPU]), integer_value(b[CALL_CPU]),
				  ratio_of(a[CALL_CPU], b[CALL_CPU]), integer_value(a[CALL_GPU]),
				  integer_value(b[CALL_GPU]), ratio_of(a[CALL_GPU], b[CALL_GPU])));
}

static bool
list_joined(const NamedCall *base, const NamedCall *other, void *listing,
	    G_GNUC_UNUSED GError **error)
{
	/* Two traces may use one number for different calls, which are no pair. */
	if (base && other && base->function != other->function) {
		list_pair(listing, base, NULL);
		list_pair(listing, NULL, other);
	} else if (base || other) {
		list_pair(listing, base, other);
	}
	return true;
}

static bool
find_run(const Selection *selection, StoredRun *run, Table *remarks, GError **error)
{
	run->store = selection->store;
	return selection_one_run(selection, &run->id, remarks, error) &&
	       require_calls(run->store, run->id, true, error);
}

static bool
list_calls(Listing *listing, StoredRun a, const Selection *other, GError **error)
{
	FrameRange range = listing->question->frames;
	StoredRun b;

	if (!other)
		return store_each_call(a.store, a.id, range.first, range.last, list_call, listing,
				       error);
	return find_run(other, &b, listing->table, error) &&
	       check_same_trace(a.store, a.id, b.store, b.id, listing->table, error) &&
	       join_calls(a, b, range.first, range.last, list_joined, listing, error);
}

Table *
query_frame(const Selection *selection, const Selection *other, const FrameQuestion *question,
	    GError **error)
{
	g_autoptr(GRegex) pattern = pattern_new(question->pattern, error);
	g_autoptr(Table) table = table_new(
		other ? "frame call_no function program base_cpu_ns cpu_ns cpu_ratio base_gpu_ns gpu_ns gpu_ratio"
		      : "frame call_no function program cpu_ns gpu_ns pixels");
	Listing listing = { question, pattern, table };
	StoredRun run;

	if (!pattern || !find_run(selection, &run, table, error) ||
	    !list_calls(&listing, run, other, error))
		return NULL;
	if (!table->rows)
		table_note(table, "no call matches in those frames");
	return g_steal_pointer(&table);
}
