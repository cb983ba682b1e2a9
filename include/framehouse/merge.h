/* Two replays of one trace, call by call. */
#pragma once

#include "framehouse/store.h"

typedef struct {
	Store *store;
	int64_t id;
} StoredRun;

typedef struct {
	Call call;
	const char *function; /* interned */
	int64_t lap;	      /* how often the call numbers have started again in its frame */
} NamedCall;

/*
 * Either call is NULL where only the other run lists it. Returning false with no error stops early.
 */
typedef bool (*JoinedCallVisitor)(const NamedCall *a, const NamedCall *b, void *data,
				  GError **error);

/* Pairs calls by frame, call number and occurrence, in order and in bounded memory. */
bool join_calls(StoredRun a, StoredRun b, int64_t first_frame, int64_t last_frame,
		JoinedCallVisitor visit, void *data, GError **error);

/* Says in words how a joined pair shows that the traces differ, or gives NULL if it does not. */
char *describe_mismatch(const NamedCall *a, const NamedCall *b, bool a_lists_all, bool b_lists_all);

/* A run with the CPU times of one stored run and the GPU times of another, not yet stored. */
Run *merge_runs(Store *store, int64_t cpu_run, int64_t gpu_run, GError **error);
