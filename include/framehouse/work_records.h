/* The rows that a run has of GPU work. migrations/ says what each member means. */
#pragma once

#include "framehouse/record_type.h"

typedef struct {
	const char *queue;
	int64_t depth;
	const char *kind, *label, *shader;
	int64_t items, duration_ns, self_ns;
} WorkSite;

typedef struct {
	int64_t site, frame;
	int64_t start_ns, duration_ns, ceded_ns;
} WorkRecord;

/* The first and last frame of a summary whose work is in none. */
#define NO_FRAME (-1)

extern const RecordType work_site_records, work_records;
