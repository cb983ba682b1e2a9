/* The rows that a capture holds. Their texts are interned, but for details and checksums. */
#pragma once

#include "framehouse/record_type.h"

typedef struct {
	const char *stream; /* "" unless a capture has several */
	int64_t frame;
	int64_t partial;
	int64_t impossible;
	int64_t start_ns, duration_ns, cpu_ns, gpu_ns;
	int64_t calls, draws, pixels;
} Frame;

typedef struct {
	int64_t frame;
	const char *checksum;
} Picture;

typedef struct {
	const char *metric;
	double value;
} Measurement;

typedef struct {
	const char *code;
	int64_t count;
	const char *detail;
} Diagnostic;

typedef struct {
	int64_t frame, call_no;
	const char *metric;
	double value;
} Counter;

typedef struct {
	const char *metric;
	const char *scope; /* "frame" or "call" */
	int64_t readings;
	double total, mean, min, max;
} CounterSummary;

typedef struct {
	const char *metric;
	const char *source; /* "" for the device as a whole */
	int64_t time_ns;    /* the start of its interval, on the capture's clock */
	int64_t duration_ns;
	double value;
} Sample;

/* What the summaries, and the view `samples`, make of a sample that cannot be taken as it is. */
typedef struct {
	int64_t sample; /* its place among the capture's, from 0 */
	int64_t impossible;
	int64_t time_ns, duration_ns; /* in place of its own */
} SampleCorrection;

typedef struct {
	int64_t calls; /* those with a possible time on this clock */
	int64_t total_ns, min_ns, max_ns;
	double deviation_ns, median_ns, p90_ns, p99_ns;
	int64_t startup_ns, steady_calls;
	double steady_median_ns;
	int64_t worst_frame, worst_call_no;
} ClockSummary;

typedef struct {
	const char *function; /* "" in a summary of a whole program */
	int64_t program;      /* ALL_PROGRAMS in a summary of a whole function */
	int64_t calls, pixels;
	ClockSummary cpu, gpu;
} CallSummary;

#define ALL_PROGRAMS (-1)

extern const RecordType frame_records, measurement_records, diagnostic_records, counter_records,
	counter_summary_records, sample_records, sample_correction_records, call_summary_records,
	picture_records;
