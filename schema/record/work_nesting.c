/*
 * How GPU work nests. An item is inside those on its queue that start no later and end no earlier.
 * Each instant is the self time of the item that is to end first. That is the innermost where items
 * nest, and the earlier where the hardware overlaps them, so a queue's self times add up to the
 * time in which it was busy.
 */
#include "work.h"

#define LONGEST_LABEL_PATH 1000

typedef struct {
	GPtrArray *open; /* Work that has begun and not ended; the last is the first to end */
	int64_t now_ns;	 /* up to when its time is given out */
} Queue;

typedef struct {
	uint32_t name, depth;
	const char *outer_label;
} SiteKey;

typedef struct {
	Capture *capture;
	GHashTable *queues;	 /* its name -> Queue */
	GHashTable *site_places; /* SiteKey -> a place among the sites */
} Nesting;

static void
queue_free(void *queue)
{
	g_ptr_array_unref(((Queue *)queue)->open);
	g_free(queue);
}

static Queue *
queue_named(const Nesting *nesting, const char *name)
{
	Queue *queue = g_hash_table_lookup(nesting->queues, name);

	if (!queue) {
		queue = g_memdup2(&(Queue){ g_ptr_array_new() }, sizeof(Queue));
		g_hash_table_insert(nesting->queues, (char *)name, queue);
	}
	return queue;
}

static void
advance(Queue *queue, int64_t until_ns)
{
	while (queue->open->len) {
		Work *first_to_end = queue->open->pdata[queue->open->len - 1];

		first_to_end->self_ns += MIN(first_to_end->end_ns, until_ns) - queue->now_ns;
		if (first_to_end->end_ns > until_ns)
			break;
		queue->now_ns = first_to_end->end_ns;
		g_ptr_array_remove_index(queue->open, queue->open->len - 1);
	}
	queue->now_ns = until_ns;
}

static guint
hash_site(const void *key)
{
	const SiteKey *site = key;

	return 31 * site->name + site->depth + g_direct_hash(site->outer_label);
}

static gboolean
same_site(const void *a, const void *b)
{
	const SiteKey *x = a, *y = b;

	return x->name == y->name && x->depth == y->depth && x->outer_label == y->outer_label;
}

static const char *
label_path(Capture *capture, const char *outer, const char *own)
{
	if (!outer || !own)
		return own ? own : outer;

	g_autofree char *path = g_strconcat(outer, "/", own, NULL);

	return keep_work_text(capture, path, LONGEST_LABEL_PATH);
}

bool
fail_on_work_sites(GError **error)
{
	return fail(
		error, ERROR_INPUT,
		"more than %d combinations of queue, depth, kind, label and shader, which is the limit",
		MAX_WORK_SITES);
}

static bool
find_site(const Nesting *nesting, const SiteKey *key, uint32_t *site, GError **error)
{
	WorkWriter *writer = nesting->capture->work;
	const WorkName *name = writer->names->pdata[key->name];
	void *place;

	if (g_hash_table_lookup_extended(nesting->site_places, key, NULL, &place)) {
		*site = GPOINTER_TO_UINT(place);
		return true;
	}
	if (writer->sites->len == MAX_WORK_SITES)
		return fail_on_work_sites(error);

	WorkSite added = { name->queue, key->depth, name->kind,
			   label_path(nesting->capture, key->outer_label, name->label),
			   name->shader };

	*site = writer->sites->len;
	g_array_append_val(writer->sites, added);
	g_hash_table_insert(nesting->site_places, g_memdup2(key, sizeof(*key)),
			    GUINT_TO_POINTER(*site));
	return true;
}

static bool
begin(const Nesting *nesting, Work *work, GError **error)
{
	const WorkWriter *writer = nesting->capture->work;
	const WorkName *name = writer->names->pdata[work->name];
	Queue *queue = queue_named(nesting, name->queue);

	advance(queue, work->start_ns);
	if (queue->open->len == MAX_WORK_AT_ONCE)
		return fail(error, ERROR_INPUT,
			    "more than %d items of GPU work at once on a queue, which is the limit",
			    MAX_WORK_AT_ONCE);

	Work *const *open = (Work *const *)queue->open->pdata;
	SiteKey key = { work->name, queue->open->len };

	while (key.depth && open[key.depth - 1]->end_ns < work->end_ns)
		key.depth--;
	if (key.depth)
		key.outer_label = site_at(writer, open[key.depth - 1]->site)->label;
	g_ptr_array_insert(queue->open, (int)key.depth, work);
	return find_site(nesting, &key, &work->site, error);
}

/* Outer items come before those inside them. Until it is counted, self_ns holds the place. */
static int
compare_work(const void *a, const void *b)
{
	const Work *x = a, *y = b;

	if (x->start_ns != y->start_ns)
		return COMPARE(x->start_ns, y->start_ns);
	if (x->end_ns != y->end_ns)
		return COMPARE(y->end_ns, x->end_ns);
	return COMPARE(y->self_ns, x->self_ns);
}

static void
sort_stretch(Work *items, size_t count)
{
	for (size_t i = 0; i < count; i++)
		items[i].self_ns = (int64_t)i;
	qsort(items, count, sizeof(Work), compare_work);
	for (size_t i = 0; i < count; i++)
		items[i].self_ns = 0;
}

/*
 * Tools write a batch after another, so the items fall into short stretches that each start before
 * all that follow. Sorting those one by one takes linear time, and no second copy of the items.
 */
static void
sort_work(const WorkWriter *writer)
{
	Work *items = work_at(writer, 0);
	int64_t earliest_ns = INT64_MAX, latest_ns = INT64_MIN;

	/* For now, self_ns holds the earliest start of the items that follow. */
	for (size_t i = writer->items->len; i-- > 0;) {
		items[i].self_ns = earliest_ns;
		earliest_ns = MIN(earliest_ns, items[i].start_ns);
	}
	for (size_t first = 0, i = 0; i < writer->items->len; i++) {
		latest_ns = MAX(latest_ns, items[i].start_ns);
		if (latest_ns < items[i].self_ns) {
			sort_stretch(&items[first], i + 1 - first);
			first = i + 1;
		}
	}
}

bool
nest_work(Capture *capture, GError **error)
{
	g_autoptr(GHashTable) queues = g_hash_table_new_full(NULL, NULL, NULL, queue_free);
	g_autoptr(GHashTable) places = g_hash_table_new_full(hash_site, same_site, g_free, NULL);
	const Nesting nesting = { capture, queues, places };
	GHashTableIter each;
	void *queue;

	sort_work(capture->work);
	for (size_t i = 0; i < capture->work->items->len; i++)
		if (!begin(&nesting, work_at(capture->work, i), error))
			return false;
	g_hash_table_iter_init(&each, queues);
	while (g_hash_table_iter_next(&each, NULL, &queue))
		advance(queue, INT64_MAX);
	return true;
}
