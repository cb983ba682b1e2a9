/* Summaries of the series that monitors recorded during a run. */
#pragma once

#include "framehouse/selection.h"

typedef struct {
	int64_t from_ns, to_ns;	     /* on the run's clock; ABSENT leaves that end open */
	const char *metric, *source; /* patterns with * and ?; NULL for all */
} SampleFilter;

/* A row for each series of the selection's one run, as docs/monitor-logs.md defines it. */
Table *sample_statistics(const Selection *selection, const SampleFilter *filter, GError **error);
