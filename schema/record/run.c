/* Runs, and the labels, tags and statuses that describe them. */
#include "framehouse/record.h"

const char *const label_names[LABEL_COUNT] = {
	[LABEL_DEVICE] = "device",
	[LABEL_WORKLOAD] = "workload",
	[LABEL_WORKLOAD_VERSION] = "workload_version",
	[LABEL_VARIANT] = "variant",
	[LABEL_BRANCH] = "branch",
	[LABEL_BUILD] = "build",
};

static const char *const status_names[] = {
	[STATUS_COMPLETE] = "complete",
	[STATUS_INCOMPLETE] = "incomplete",
	[STATUS_FAILED] = "failed",
};

int
label_from_name(const char *name)
{
	for (int label = 0; label < LABEL_COUNT; label++)
		if (same_text(snake_case(name), label_names[label]))
			return label;
	return -1;
}

void
labels_fill(Labels *labels, const Labels *weaker)
{
	for (int label = 0; label < LABEL_COUNT; label++)
		if (!labels->text[label] || !*labels->text[label])
			labels->text[label] = intern(weaker->text[label]);
}

static Tag *
find_tag(const GArray *tags, const char *key)
{
	for (size_t i = 0; tags && i < tags->len; i++)
		if (same_text(g_array_index(tags, Tag, i).key, key))
			return &g_array_index(tags, Tag, i);
	return NULL;
}

void
tags_set(GArray **tags, const char *key, const char *value)
{
	if (!value || !*value)
		return;

	Tag tag = { intern(key), intern(value) };
	Tag *earlier = find_tag(*tags, tag.key);

	if (!*tags)
		*tags = g_array_new(FALSE, FALSE, sizeof(Tag));
	if (earlier)
		*earlier = tag;
	else
		g_array_append_val(*tags, tag);
}

void
tags_set_all(GArray **tags, const GArray *others)
{
	for (size_t i = 0; others && i < others->len; i++)
		tags_set(tags, g_array_index(others, Tag, i).key,
			 g_array_index(others, Tag, i).value);
}

const char *
tags_get(const GArray *tags, const char *key)
{
	const Tag *tag = find_tag(tags, key);

	return tag ? tag->value : NULL;
}

const char *
status_name(Status status)
{
	return status_names[status];
}

Status
status_from_name(const char *name)
{
	for (Status status = 0; status < STATUS_FAILED; status++)
		if (same_text(name, status_names[status]))
			return status;
	return STATUS_FAILED;
}

Run *
run_new(void)
{
	Run *run = g_new0(Run, 1);

	run->captures = g_ptr_array_new_with_free_func((GDestroyNotify)capture_free);
	return run;
}

void
run_free(Run *run)
{
	if (!run)
		return;
	g_clear_pointer(&run->tags, g_array_unref);
	g_ptr_array_unref(run->captures);
	g_free(run);
}

GPtrArray *
runs_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
}

Capture *
run_primary(const Run *run)
{
	Capture *primary = run->captures->pdata[0];

	for (size_t i = 1; i < run->captures->len; i++) {
		Capture *capture = run->captures->pdata[i];

		if (capture->rank > primary->rank ||
		    (capture->rank == primary->rank && strcmp(capture->hash, primary->hash) < 0))
			primary = capture;
	}
	return primary;
}

bool
run_adds_anything(const Run *run)
{
	for (size_t i = 0; i < run->captures->len; i++)
		if (!((const Capture *)run->captures->pdata[i])->already_stored)
			return true;
	return false;
}
