/* Takes GPU work from a reader, and turns it into records once all of it is there. */
#include "work.h"

/* So that no sum or difference of two times overflows. */
#define LATEST_START_NS (INT64_MAX / 4)

static guint
hash_text(const char *text)
{
	return text ? g_str_hash(text) : 0;
}

static guint
hash_name(const void *key)
{
	const WorkName *name = key;

	return hash_text(name->queue) + 3 * hash_text(name->kind) + 5 * hash_text(name->label) +
	       7 * hash_text(name->shader);
}

static gboolean
same_name(const void *a, const void *b)
{
	const WorkName *x = a, *y = b;

	return same_text(x->kind, y->kind) && same_text(x->shader, y->shader) &&
	       same_text(x->queue, y->queue) && same_text(x->label, y->label);
}

static WorkWriter *
work_writer_new(void)
{
	WorkWriter *writer = g_new(WorkWriter, 1);

	*writer = (WorkWriter){ .items = g_array_new(FALSE, FALSE, sizeof(Work)),
				.names = g_ptr_array_new_with_free_func(g_free),
				.sites = g_array_new(FALSE, FALSE, sizeof(WorkSite)),
				.texts = g_hash_table_new(g_str_hash, g_str_equal),
				.kinds = g_hash_table_new(NULL, NULL),
				.name_places = g_hash_table_new(hash_name, same_name) };
	return writer;
}

void
work_writer_free(WorkWriter *writer)
{
	if (!writer)
		return;
	g_array_unref(writer->items);
	g_ptr_array_unref(writer->names);
	g_array_unref(writer->sites);
	g_hash_table_unref(writer->texts);
	g_hash_table_unref(writer->kinds);
	g_hash_table_unref(writer->name_places);
	g_free(writer);
}

const char *
keep_work_text(Capture *capture, const char *text, size_t most_bytes)
{
	if (!text)
		return NULL;

	g_autofree char *cut = g_utf8_make_valid(text, (gssize)strnlen(text, most_bytes));
	const char *kept = g_hash_table_lookup(capture->work->texts, cut);

	if (!kept) {
		kept = texts_take(&capture->texts, g_steal_pointer(&cut));
		g_hash_table_add(capture->work->texts, (char *)kept);
	}
	return kept;
}

static const char *
unless_empty(const char *text)
{
	return text && *text ? text : NULL;
}

static bool
add_name(Capture *capture, const WorkName *name, void **place)
{
	WorkWriter *writer = capture->work;

	g_hash_table_add(writer->kinds, (char *)name->kind);
	if (g_hash_table_size(writer->kinds) > MAX_WORK_KINDS)
		return fail(&capture->error, ERROR_INPUT,
			    "more than %d kinds of GPU work, which is the limit", MAX_WORK_KINDS);
	if (writer->names->len == MAX_WORK_SITES)
		return fail_on_work_sites(&capture->error);

	WorkName *kept = g_memdup2(name, sizeof(*name));

	*place = GUINT_TO_POINTER(writer->names->len);
	g_ptr_array_add(writer->names, kept);
	g_hash_table_insert(writer->name_places, kept, *place);
	return true;
}

static bool
find_name(Capture *capture, const WorkItem *item, void **place)
{
	GHashTable *places = capture->work->name_places;
	WorkName name = { item->queue, *item->kind ? item->kind : "unnamed",
			  unless_empty(item->label), unless_empty(item->shader) };

	if (g_hash_table_lookup_extended(places, &name, NULL, place))
		return true;
	name = (WorkName){ keep_work_text(capture, name.queue, MAX_WORK_NAME),
			   keep_work_text(capture, name.kind, MAX_WORK_NAME),
			   keep_work_text(capture, name.label, MAX_WORK_NAME),
			   keep_work_text(capture, name.shader, MAX_WORK_NAME) };
	return g_hash_table_lookup_extended(places, &name, NULL, place) ||
	       add_name(capture, &name, place);
}

static bool
has_possible_times(const WorkItem *item)
{
	return item->start_ns >= -LATEST_START_NS && item->start_ns <= LATEST_START_NS &&
	       is_possible_time(item->duration_ns, LONGEST_CALL_NS);
}

bool
capture_add_work(Capture *capture, const WorkItem *item)
{
	void *name;

	if (capture->error)
		return false;
	if (!has_possible_times(item)) {
		capture_diagnose(
			capture, "impossible_work_time", 1,
			"GPU work with impossible times is left out; the first took %.6g s",
			(double)item->duration_ns / NS_PER_SECOND);
		return true;
	}
	if (capture->work_count == MAX_WORK_ITEMS)
		return fail(&capture->error, ERROR_INPUT,
			    "more than %d items of GPU work, which is the limit", MAX_WORK_ITEMS);
	if (item->frame >= MAX_FRAMES)
		return fail_on_frames(&capture->error);
	if (!capture->work)
		capture->work = work_writer_new();
	if (!find_name(capture, item, &name))
		return false;

	Work work = { .start_ns = item->start_ns,
		      .end_ns = item->start_ns + item->duration_ns,
		      .frame = item->frame < 0 ? NO_FRAME : (int32_t)item->frame,
		      .name = GPOINTER_TO_UINT(name) };

	g_array_append_val(capture->work->items, work);
	capture->work_count++;
	return true;
}

static void
record_work(Capture *capture)
{
	const WorkWriter *writer = capture->work;

	for (size_t i = 0; i < writer->items->len; i++) {
		const Work *work = work_at(writer, i);
		WorkSite *site = site_at(writer, work->site);
		int64_t duration_ns = work->end_ns - work->start_ns;

		capture_add(
			capture, &work_records,
			&(WorkRecord){ work->site, work->frame == NO_FRAME ? ABSENT : work->frame,
				       work->start_ns, duration_ns, duration_ns - work->self_ns });
		site->items++;
		site->duration_ns += duration_ns;
		site->self_ns += work->self_ns;
	}
	for (size_t i = 0; i < writer->sites->len; i++)
		capture_add(capture, &work_site_records, site_at(writer, i));
}

bool
work_writer_finish(Capture *capture, GError **error)
{
	if (!nest_work(capture, error) || !give_frames_their_work(capture, error))
		return false;
	summarise_work(capture);
	record_work(capture);
	capture->rank = RANK_PROFILE;
	g_clear_pointer(&capture->work, work_writer_free);
	return true;
}
