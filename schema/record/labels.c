#include "framehouse/labels.h"

const char *const driver_tags[] = { "renderer", "driver_version", "kernel_driver", NULL };

const char *const label_names[LABEL_COUNT] = {
	[LABEL_DEVICE] = "device",
	[LABEL_WORKLOAD] = "workload",
	[LABEL_WORKLOAD_VERSION] = "workload_version",
	[LABEL_VARIANT] = "variant",
	[LABEL_BRANCH] = "branch",
	[LABEL_BUILD] = "build",
};

int
label_from_name(const char *name)
{
	g_autofree char *column = snake_case(name);

	for (int label = 0; label < LABEL_COUNT; label++)
		if (same_text(column, label_names[label]))
			return label;
	return -1;
}

Labels
labels_of_row(const Table *table, size_t row)
{
	Labels labels;

	for (int label = 0; label < LABEL_COUNT; label++)
		labels.text[label] = intern(table_text(table, row, label_names[label]));
	return labels;
}

void
labels_fill(Labels *labels, const Labels *weaker)
{
	for (int label = 0; label < LABEL_COUNT; label++)
		if (!labels->text[label] || !*labels->text[label])
			labels->text[label] = intern(weaker->text[label]);
}

static void
tag_release(void *data)
{
	Tag *tag = data;

	g_free((char *)tag->key);
	g_free((char *)tag->value);
}

GArray *
tags_new(void)
{
	GArray *tags = g_array_new(FALSE, FALSE, sizeof(Tag));

	g_array_set_clear_func(tags, tag_release);
	return tags;
}

static Tag *
find_tag(const GArray *tags, const char *key)
{
	for (size_t i = 0; tags && i < tags->len; i++)
		if (same_text(g_array_index(tags, Tag, i).key, key))
			return &g_array_index(tags, Tag, i);
	return NULL;
}

static void
put_tag(GArray **tags, const char *key, const char *value)
{
	Tag tag = { g_utf8_make_valid(key, -1), value ? g_utf8_make_valid(value, -1) : NULL };
	Tag *earlier = find_tag(*tags, tag.key);

	if (!*tags)
		*tags = tags_new();
	if (earlier) {
		tag_release(earlier);
		*earlier = tag;
	} else {
		g_array_append_val(*tags, tag);
	}
}

void
tags_set(GArray **tags, const char *key, const char *value)
{
	if (value && *value)
		put_tag(tags, key, value);
}

void
tags_set_removal(GArray **tags, const char *key)
{
	put_tag(tags, key, NULL);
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
