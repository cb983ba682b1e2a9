/* A few threads, each with its own connection to the warehouse, that make the report's parts. */
#pragma once

#include "framehouse/base.h"

typedef struct Readers Readers;

Readers *readers_new(const char *location, GError **error);

/*
 * As report_part(), from any thread. It returns by @deadline_us on the monotonic clock, even if the
 * database has fallen silent.
 */
GString *readers_ask(Readers *readers, const char *part, int64_t deadline_us, GError **error);

/* Makes all who ask fail at once, now and from now on. */
void readers_dismiss(Readers *readers);

/* Nobody may be asking. */
void readers_free(Readers *readers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Readers, readers_free)
