/* What the commands that work a farm share: its configuration, its log, and Ctrl-C. */
#pragma once

#include "access.h"
#include "collect_log.h"

#include <signal.h>

// clang-format off
#define FARM_OPTIONS \
	{ "tag", "KEY=VALUE", "add a tag; may be repeated" }, \
	{ "device", "NAME", "only on this device; may be repeated" }, \
	{ "workload", "NAME", "only this workload; may be repeated" }
// clang-format on

typedef struct {
	Farm *farm; /* of the command's first argument */
	CollectOptions options;
	GArray *tags;
	CollectLog log;
	struct sigaction before[STOPPING_SIGNALS];
} FarmWork;

bool farm_work_init(FarmWork *work, const Invocation *call, GError **error);
void farm_work_release(FarmWork *work);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FarmWork, farm_work_release)

/* Between these, the first Ctrl-C stops in good order. The second kills, and devices tidy up. */
void farm_work_begin(FarmWork *work);
void farm_work_end(FarmWork *work);
