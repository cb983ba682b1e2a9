/* Summaries of the series that monitors recorded during a run. */
#pragma once

#include "framehouse/selection.h"

typedef struct {
	int64_t from_ns, to_ns;	     /* on the run's clock; ABSENT leaves that end open */
	const char *metric, *source; /* patterns with * and ?; NULL for all */
} SampleFilter;

/* What is known of the run besides the rows. A zeroed one is empty. */
typedef struct {
	int64_t run;
	bool pruned;
	int series;	 /* how many the run has, whether or not the filter takes them */
	int64_t untimed; /* samples that were left out, because a window needs their time */
	Table *energy;	 /* its joules for each frame: metric and value */
} SampleFacts;

void sample_facts_release(SampleFacts *facts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SampleFacts, sample_facts_release)

/* A row for each series of the selection's one run, as docs/monitor-logs.md defines it. */
Table *sample_statistics(const Selection *selection, const SampleFilter *filter, SampleFacts *facts,
			 GError **error);
