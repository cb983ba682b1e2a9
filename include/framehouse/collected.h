/* What the warehouse already has from a device, so that it is not fetched or replayed again. */
#pragma once

#include "framehouse/store.h"

/* The tag that says how `collect` made a run. */
#define RECIPE_TAG "recipe"
/* The tag that tells the variables of one run from another's, without giving their values away. */
#define ENVIRONMENT_TAG "environment_hash"
/* The tag of a run that stands for a build which was not deployed, and one of its values. */
#define DEPLOY_TAG "deploy"
#define DEPLOY_SKIPPED "skipped"

/* The runs with these labels and recipe that count: id, setup_id, fps, and how they ran. */
Table *store_collected_runs(Store *store, const Labels *labels, const char *recipe, GError **error);

/*
 * Stores a bisection in place of the one that it resumes. @record is a row of bisection_records,
 * and @turns are its rows of bisection_turns. Their `id` and `bisection_id` are filled in.
 */
bool store_add_bisection(Store *store, Table *record, Table *turns, GError **error);

/* The whole captures with these names: name, stored_at and their runs' labels. */
Table *store_captures_named(Store *store, const GPtrArray *names, GError **error);
