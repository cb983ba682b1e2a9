/* The few figures of a replay in which steps are sought. docs/statistics.md defines them. */
#pragma once

#include "framehouse/record_type.h"

typedef enum {
	CALL_CLOCK_CPU,
	CALL_CLOCK_GPU,
	CALL_CLOCKS,
} CallClock;

typedef enum {
	CALL_PHASE_STEADY,
	CALL_PHASE_STARTUP,
	CALL_PHASE_SPIKES,
	CALL_PHASES,
} CallPhase;

/* "cpu" and "gpu"; "steady", "start-up" and "spikes". */
const char *call_clock_name(CallClock clock);
const char *call_phase_name(CallPhase phase);
CallClock call_clock_from_name(const char *name);
CallPhase call_phase_from_name(const char *name);

#define STRETCHES 8
/* So many pairs are compared. More are stored, since their ranks vary from run to run. */
#define COMPARED_PAIRS 32

/* migrations/ says what each member means. */
typedef struct {
	const char *clock, *phase, *function;
	int64_t program;
	int64_t calls;
	double share_pct;
	double low_ns, high_ns;
	int64_t stretch_frames;
	double stretch_ns[STRETCHES];
} CallFeature;

typedef struct {
	const char *clock;
	int64_t frame, call_no;
	const char *function;
	int64_t program;
	int64_t duration_ns;
	double usual_ns;
	int64_t calls;
	double severity;
} Stall;

extern const RecordType call_feature_records, stall_records;
