/* The rows of query/run/request_phases.sql, from which timelines are drawn. */
#pragma once

#include "framehouse/store.h"

typedef enum {
	PHASE_IN_FLIGHT,
	PHASE_QUEUED,
	PHASE_RUNNABLE,
	PHASE_RUNNING,
	PHASE_WAITED_FOR,
} Phase;

enum {
	PHASE_ENGINE,
	PHASE_VIRTUAL_ENGINE,
	PHASE_PROCESS,
	PHASE_CONTEXT,
	PHASE_SEQNO,
	PHASE_KIND,
	PHASE_START,
	PHASE_DURATION,
	PHASE_IS_PREEMPTED,
};

/* The phases that reach into a time, in the order of their starts. */
static inline Cursor *
stream_request_phases(Store *store, int64_t run, int64_t from_ns, int64_t to_ns, GError **error)
{
	return store_stream(store, "query/run/request_phases",
			    BIND({ "run", integer_value(run) },
				 { "from_ns", integer_value(from_ns) },
				 { "to_ns", integer_value(to_ns) }),
			    error);
}
