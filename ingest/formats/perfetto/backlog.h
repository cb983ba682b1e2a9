/* Records that wait for the end of the trace, and are then given back in the order of time. */
#pragma once

#include "clocks.h"

typedef struct Backlog Backlog;

Backlog *backlog_new(Import *import, size_t record_size);
void backlog_free(Backlog *backlog);

void backlog_add(Backlog *backlog, Stamp stamp, const void *record);

typedef void (*RecordTaker)(void *data, int64_t time_ns, const void *record);

/* Records of one time keep their order. Those without a time are only counted. */
bool backlog_replay(Backlog *backlog, RecordTaker take, void *data, GError **error);
