/* The arguments of ChromeOS's `analyze`: p1, p2, a range of frames, and n=, s=, f=, gt= and ct=. */
#pragma once

#include "framehouse/query.h"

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

/* Takes only the arguments that @usage shows. */
bool habits_parse(Habits *habits, const char *usage, char **words, GError **error);
void habits_release(Habits *habits);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Habits, habits_release)

/* The values that s= takes. */
GPtrArray *habit_orders(void);
