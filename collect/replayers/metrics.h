/* glretrace's metrics: what is asked for, as "backend: name, [group, id]; ...", and what it has. */
#pragma once

#include "../config/farm.h"

typedef struct {
	const char *name;   /* in a configuration */
	const char *option; /* of glretrace */
} ScopeNames;

extern const ScopeNames metric_scopes[SCOPE_COUNT];

/* The selection as glretrace takes it, without spare blanks; NULL if it is malformed. */
char *metric_selection_tidy(const char *text);

Table *metric_list_new(void);

/* Adds the output of --list-metrics. */
void metric_list_add(Table *list, const char *device, const char *output);

/* glretrace itself leaves out a metric that it does not know, and goes on. */
bool metric_selection_check(const char *selection, const Table *list, GError **error);
