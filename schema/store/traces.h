/* What the rest of the store needs of traces. */
#pragma once

#include "engine.h"

#include "framehouse/api_trace.h"

/* id, workload, workload_version, name and digest of the traces of @runs, or of all for NULL. */
Table *store_traces_of_runs(Store *store, const GArray *runs, GError **error);
/* Reads back a row of those, and fails if it is damaged. */
ApiTrace *store_read_trace(Store *store, const Table *traces, size_t row, GError **error);

/* Gives @to the traces of @runs, or all, for which it has none of its own. */
bool store_copy_traces(Store *from, Store *to, const GArray *runs, GError **error);

/* These belong in a write transaction. */
bool store_forget_traces_without_runs(Store *store, const GArray *traces, GError **error);
bool store_forget_shaders_of_runs(Store *store, const GArray *runs, GError **error);

Bindings *store_read_bindings(Store *store, int64_t trace, GError **error);
/* Whether the number stands for more than one thing in the trace. */
bool bindings_reuse(const Bindings *bindings, int64_t program);
