/* The file does not name the options that made it, so they are told from where its rows part. */
#include "intel_measure.h"

static void
compare_shaders(IntelGrain *grain, const IntelRow *row)
{
	const IntelRow *previous = &grain->previous;

	/* By shader, a clear or a blit is a row by itself, and the same shaders never start one. */
	grain->ignores_shaders |= row->events > 1 && !row->shaders;
	if (!grain->rows || row->batch != previous->batch)
		return;
	grain->ignores_shaders |=
		row->shaders && row->shaders == previous->shaders && row->pass == previous->pass;
	grain->splits_passes |= row->pass == previous->pass && !row->is_compute;
}

static void
compare_frames(IntelGrain *grain, const IntelRow *row, int64_t start)
{
	if (!grain->rows) {
		grain->first_frame = row->frame;
		grain->latest_start = start;
	} else if (ABS(row->frame - grain->previous.frame) <= 1) {
		grain->steps_by_frames = true;
	}
	/* A batch that is submitted around a present may have the number before. */
	grain->counts_again |= start > grain->latest_start && row->frame < grain->last_frame - 1;
	grain->latest_start = MAX(grain->latest_start, start);
	grain->first_frame = MIN(grain->first_frame, row->frame);
	grain->last_frame = MAX(grain->last_frame, row->frame);
}

void
intel_grain_add(IntelGrain *grain, const IntelRow *row, int64_t start)
{
	compare_shaders(grain, row);
	compare_frames(grain, row, start);
	grain->previous = *row;
	grain->merged_rows += row->events > 1;
	grain->rows++;
}

Grain
intel_grain(const IntelGrain *grain)
{
	if (!grain->merged_rows)
		return GRAIN_DRAW;
	return grain->splits_passes && !grain->ignores_shaders ? GRAIN_SHADER : GRAIN_COARSE;
}

static const char *
fault_of_frames(const IntelGrain *grain)
{
	if (grain->counts_again)
		return "several processes or devices each count their own";
	if (grain->rows > 1 && grain->merged_rows && !grain->steps_by_frames)
		return "each row covers several; capture without interval=";
	return NULL;
}

bool
intel_grain_has_frames(const IntelGrain *grain, Capture *capture)
{
	const char *fault = fault_of_frames(grain);

	if (fault)
		capture_diagnose(capture, "unclear_frames", 1, "frames are left out, since %s",
				 fault);
	/* An application that never presents stays in frame 0. */
	return !fault && grain->last_frame > 0;
}
