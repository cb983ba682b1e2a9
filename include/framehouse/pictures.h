/* Whether two sets of runs rendered the same. docs/pictures.md gives the rules. */
#pragma once

#include "framehouse/store.h"

/* How many frames look different from those of the build before. */
#define PICTURE_METRIC "picture.changed_frames"

/*
 * What some runs rendered, by ascending `frame`. Its `checksum` is NULL where the runs disagree.
 */
Table *picture_of_runs(Store *store, const GArray *runs, GError **error);
/* The same for the runs of a setup and build that count. */
Table *picture_of_build(Store *store, int64_t setup, int64_t build, GError **error);

typedef struct {
	int64_t judged;	     /* frames that both sides have, and on which each side's runs agree */
	int64_t varying;     /* frames that both sides have, and that are not judged */
	int64_t changed;     /* of those that are judged */
	int64_t first_frame; /* that changed, or ABSENT */
	Hash outcome;	     /* of the frames that changed, as they now look */
} PictureChange;

PictureChange compare_pictures(const Table *before, const Table *after);
/* Whether some frames can be judged, and none of those differs. */
bool same_picture(const Table *one, const Table *other);

/* "rendering changed from frame 12". */
char *describe_picture_change(int64_t first_frame);
