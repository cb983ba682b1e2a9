/* The rows that a run has of shaders. migrations/ says what each member means. */
#pragma once

#include "framehouse/call_features.h"
#include "framehouse/records.h"

/* In a key, which cannot be NULL. */
#define NO_SHADER ""

typedef struct {
	const char *digest, *problem;
} TraceMatch;

typedef struct {
	CallSummary calls;
	const char *shader;
	int64_t first_frame, last_frame;
} ShaderSummary;

typedef struct {
	CallFeature calls;
	const char *shader;
	int64_t shares_number;
} ShaderFeature;

typedef struct {
	int64_t slot;
	const char *metric;
} StatisticName;

/* A row for each statistic would make a large file eight times as slow to store and to compare. */
#define STATISTICS_IN_ROW 8

typedef struct {
	const char *shader, *stage, *origin;
	int64_t part;
	double values[STATISTICS_IN_ROW];
} StatisticRow;

extern const RecordType trace_match_records, shader_summary_records, shader_feature_records,
	statistic_name_records, statistic_records;
