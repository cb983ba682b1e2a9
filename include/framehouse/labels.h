/* What says where a run belongs, and what else is known of it. */
#pragma once

#include "framehouse/table.h"

#define UNKNOWN "unknown"
#define DEFAULT_BRANCH "main"

typedef enum {
	LABEL_DEVICE,
	LABEL_WORKLOAD,
	LABEL_WORKLOAD_VERSION,
	LABEL_VARIANT,
	LABEL_BRANCH,
	LABEL_BUILD,
	LABEL_COUNT,
} Label;

/* The columns of `runs` that hold the labels. */
extern const char *const label_names[LABEL_COUNT];

/* The label called @name, with "-" or "_" between its words; -1 if there is none. */
int label_from_name(const char *name);

typedef struct {
	const char *text[LABEL_COUNT]; /* NULL where nothing is said */
} Labels;

/* The labels in a row that has their columns; interned. */
Labels labels_of_row(const Table *table, size_t row);
/* Gives @labels what they lack from @weaker, interned. */
void labels_fill(Labels *labels, const Labels *weaker);

typedef struct {
	const char *key, *value;
} Tag;

/* An array of Tag that owns their texts. */
GArray *tags_new(void);
/* @tags is made on first use. An empty value sets nothing. */
void tags_set(GArray **tags, const char *key, const char *value);
/* Adds a tag whose value is NULL, which asks for a stored one to be removed. */
void tags_set_removal(GArray **tags, const char *key);
void tags_set_all(GArray **tags, const GArray *others);
/* The value is valid until that tag is set again, or the array is freed. */
const char *tags_get(const GArray *tags, const char *key);

/* The keys of the tags in which the repetitions of one build must agree, up to a NULL. */
extern const char *const driver_tags[];
