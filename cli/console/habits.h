/* The arguments of ChromeOS's `analyze`: p1, p2, a range of frames, and n=, s=, f=, gt= and ct=. */
#pragma once

#include "console.h"

#include "framehouse/query.h"

enum {
	TAKES_PROFILE = 1 << 0,
	TAKES_FRAMES = 1 << 1,
	TAKES_LIMIT = 1 << 2,
	TAKES_ORDER = 1 << 3,
	TAKES_FILTER = 1 << 4,
	TAKES_THRESHOLDS = 1 << 5,
	NEEDS_FRAMES = 1 << 6,
};

typedef struct {
	const char *key; /* with its "=" */
	unsigned flag;
} Setting;

/* Ends with a NULL key. */
extern const Setting habit_settings[];

typedef struct {
	int profile;	    /* 0 for p1 and 1 for p2; -1 if neither is named */
	const char *frames; /* NULL if not given */
	const char *filter; /* the same */
	int64_t limit;
	Clock clock;
	const char *statistic;
	int64_t least_cpu_ns, least_gpu_ns; /* ABSENT if not given */
	Texts texts;
} Habits;

/* Refuses the arguments that @verb does not take. */
bool habits_parse(Habits *habits, const Verb *verb, char **words, GError **error);
void habits_release(Habits *habits);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Habits, habits_release)

/* The values that s= takes. */
GPtrArray *habit_orders(void);
