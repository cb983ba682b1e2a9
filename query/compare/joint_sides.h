/* The runs of both sides of a pair in one store, so that one statement can read them. */
#pragma once

#include "pairing.h"

typedef struct {
	Store *store;
	GArray *runs[SIDES]; /* sorted */
	Store *temporary;    /* holds their summaries, if the sides are in different stores */
} JointSides;

bool joint_sides_init(JointSides *sides, const Pair *pair, GError **error);
void joint_sides_release(JointSides *sides);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JointSides, joint_sides_release)

/* The statement may use the lists :base_runs and :runs, and their firsts, :base_run and :run. */
Table *joint_sides_query(const JointSides *sides, const char *statement, GError **error);
/* Here :runs are those of both sides. */
Table *joint_sides_query_all(const JointSides *sides, const char *statement, GError **error);

/* Whether a trace is applied to all of their runs, so that shaders can be told apart. */
bool joint_sides_have_shaders(const JointSides *sides, bool *have, GError **error);
