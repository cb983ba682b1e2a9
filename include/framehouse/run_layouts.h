/*
 * How the answers about one run are shown: the columns of the aligned form, and the remarks that
 * speak of the command line. Each takes a whole answer, before any limit, and returns it. NULL
 * stays NULL.
 */
#pragma once

#include "framehouse/query.h"
#include "framehouse/samples.h"

/* Only leaves out the columns that are NULL throughout. */
Table *layout_filled_columns(Table *table);

/* Shows the statistics of the clock that the question ranked by. */
Table *layout_calls(Table *calls, Clock ranked_by);

Table *layout_work(Table *work);

/* For frames, and for their statistics. */
Table *layout_frames(Table *frames);

/* With @latency, all percentiles take the place of the shares. */
Table *layout_engines(Table *engines, const GArray *windows, bool latency);

Table *layout_samples(Table *samples, const SampleFacts *facts);
