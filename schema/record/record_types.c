/* Which member of each record goes to which column. The migrations say what the columns mean. */
#include "framehouse/call_features.h"
#include "framehouse/request.h"
#include "framehouse/shader_records.h"
#include "framehouse/work_records.h"

const RecordType frame_records = {
	.table = "frames",
	.size = sizeof(Frame),
	.columns =
		(const Column[]){
			COLUMN(Frame, stream, TEXT),
			COLUMN(Frame, frame, INTEGER),
			COLUMN(Frame, partial, INTEGER),
			COLUMN(Frame, impossible, INTEGER),
			COLUMN(Frame, start_ns, INTEGER),
			COLUMN(Frame, duration_ns, INTEGER),
			COLUMN(Frame, cpu_ns, INTEGER),
			COLUMN(Frame, gpu_ns, INTEGER),
			COLUMN(Frame, calls, INTEGER),
			COLUMN(Frame, draws, INTEGER),
			COLUMN(Frame, pixels, INTEGER),
			{ 0 },
		},
};

const RecordType measurement_records = {
	.table = "measurement_records",
	.size = sizeof(Measurement),
	.columns =
		(const Column[]){
			COLUMN(Measurement, metric, TEXT),
			COLUMN(Measurement, value, REAL),
			{ 0 },
		},
};

const RecordType diagnostic_records = {
	.table = "diagnostics",
	.size = sizeof(Diagnostic),
	.columns =
		(const Column[]){
			COLUMN(Diagnostic, code, TEXT),
			COLUMN(Diagnostic, count, INTEGER),
			COLUMN(Diagnostic, detail, PROSE),
			{ 0 },
		},
};

const RecordType counter_records = {
	.table = "counter_records",
	.size = sizeof(Counter),
	.columns =
		(const Column[]){
			COLUMN(Counter, frame, INTEGER),
			COLUMN(Counter, call_no, INTEGER),
			NAME_COLUMN(Counter, metric),
			COLUMN(Counter, value, REAL),
			{ 0 },
		},
	.numbered = true,
	.detail = true,
};

const RecordType counter_summary_records = {
	.table = "counter_stats",
	.size = sizeof(CounterSummary),
	.columns =
		(const Column[]){
			COLUMN(CounterSummary, metric, TEXT),
			COLUMN(CounterSummary, scope, TEXT),
			COLUMN(CounterSummary, readings, INTEGER),
			COLUMN(CounterSummary, total, REAL),
			COLUMN(CounterSummary, mean, REAL),
			COLUMN(CounterSummary, min, REAL),
			COLUMN(CounterSummary, max, REAL),
			{ 0 },
		},
};

const RecordType sample_records = {
	.table = "sample_records",
	.size = sizeof(Sample),
	.columns =
		(const Column[]){
			NAME_COLUMN(Sample, metric),
			NAME_COLUMN(Sample, source),
			COLUMN(Sample, time_ns, INTEGER),
			COLUMN(Sample, duration_ns, INTEGER),
			COLUMN(Sample, value, REAL),
			{ 0 },
		},
	.numbered = true,
	.detail = true,
};

const RecordType sample_correction_records = {
	.table = "sample_corrections",
	.size = sizeof(SampleCorrection),
	.columns =
		(const Column[]){
			COLUMN(SampleCorrection, sample, INTEGER),
			COLUMN(SampleCorrection, impossible, INTEGER),
			COLUMN(SampleCorrection, time_ns, INTEGER),
			COLUMN(SampleCorrection, duration_ns, INTEGER),
			{ 0 },
		},
};

// clang-format off
#define CLOCK_COLUMN(clock, name, member, type) \
	{ #clock "_" name, COLUMN_##type, offsetof(CallSummary, clock) + offsetof(ClockSummary, member) }
#define CLOCK_COLUMNS(clock) \
	CLOCK_COLUMN(clock, "calls", calls, INTEGER), \
	CLOCK_COLUMN(clock, "ns", total_ns, INTEGER), \
	CLOCK_COLUMN(clock, "min_ns", min_ns, INTEGER), \
	CLOCK_COLUMN(clock, "max_ns", max_ns, INTEGER), \
	CLOCK_COLUMN(clock, "stddev_ns", deviation_ns, REAL), \
	CLOCK_COLUMN(clock, "median_ns", median_ns, REAL), \
	CLOCK_COLUMN(clock, "p90_ns", p90_ns, REAL), \
	CLOCK_COLUMN(clock, "p99_ns", p99_ns, REAL), \
	CLOCK_COLUMN(clock, "startup_ns", startup_ns, INTEGER), \
	CLOCK_COLUMN(clock, "steady_calls", steady_calls, INTEGER), \
	CLOCK_COLUMN(clock, "steady_median_ns", steady_median_ns, REAL), \
	CLOCK_COLUMN(clock, "worst_frame", worst_frame, INTEGER), \
	CLOCK_COLUMN(clock, "worst_call_no", worst_call_no, INTEGER)
#define CALL_SUMMARY_COLUMNS \
	COLUMN(CallSummary, function, TEXT), \
	COLUMN(CallSummary, program, INTEGER), \
	COLUMN(CallSummary, calls, INTEGER), \
	COLUMN(CallSummary, pixels, INTEGER), \
	CLOCK_COLUMNS(cpu), \
	CLOCK_COLUMNS(gpu)
// clang-format on

const RecordType call_summary_records = {
	.table = "call_summaries",
	.size = sizeof(CallSummary),
	.columns =
		(const Column[]){
			CALL_SUMMARY_COLUMNS,
			{ 0 },
		},
};

#define STRETCH_COLUMN(number)                                                                     \
	{                                                                                          \
		"stretch" #number "_ns", COLUMN_REAL,                                              \
			offsetof(CallFeature, stretch_ns[(number)-1])                              \
	}

// clang-format off
#define CALL_FEATURE_COLUMNS \
	COLUMN(CallFeature, clock, TEXT), \
	COLUMN(CallFeature, phase, TEXT), \
	COLUMN(CallFeature, function, TEXT), \
	COLUMN(CallFeature, program, INTEGER), \
	COLUMN(CallFeature, calls, INTEGER), \
	COLUMN(CallFeature, share_pct, REAL), \
	COLUMN(CallFeature, low_ns, REAL), \
	COLUMN(CallFeature, high_ns, REAL), \
	COLUMN(CallFeature, stretch_frames, INTEGER), \
	STRETCH_COLUMN(1), \
	STRETCH_COLUMN(2), \
	STRETCH_COLUMN(3), \
	STRETCH_COLUMN(4), \
	STRETCH_COLUMN(5), \
	STRETCH_COLUMN(6), \
	STRETCH_COLUMN(7), \
	STRETCH_COLUMN(8)
// clang-format on

const RecordType call_feature_records = {
	.table = "call_features",
	.size = sizeof(CallFeature),
	.columns =
		(const Column[]){
			CALL_FEATURE_COLUMNS,
			{ 0 },
		},
};

const RecordType stall_records = {
	.table = "stalls",
	.size = sizeof(Stall),
	.columns =
		(const Column[]){
			COLUMN(Stall, clock, TEXT),
			COLUMN(Stall, frame, INTEGER),
			COLUMN(Stall, call_no, INTEGER),
			COLUMN(Stall, function, TEXT),
			COLUMN(Stall, program, INTEGER),
			COLUMN(Stall, duration_ns, INTEGER),
			COLUMN(Stall, usual_ns, REAL),
			COLUMN(Stall, calls, INTEGER),
			COLUMN(Stall, severity, REAL),
			{ 0 },
		},
	.numbered = true,
};

const RecordType picture_records = {
	.table = "pictures",
	.size = sizeof(Picture),
	.columns =
		(const Column[]){
			COLUMN(Picture, frame, INTEGER),
			COLUMN(Picture, checksum, PROSE),
			{ 0 },
		},
};

const RecordType trace_match_records = {
	.table = "trace_matches",
	.size = sizeof(TraceMatch),
	.columns =
		(const Column[]){
			COLUMN(TraceMatch, digest, PROSE),
			COLUMN(TraceMatch, problem, PROSE),
			{ 0 },
		},
};

/* These start with the records that they extend, whose columns so are theirs too. */
G_STATIC_ASSERT(offsetof(ShaderSummary, calls) == 0 && offsetof(ShaderFeature, calls) == 0);

const RecordType shader_summary_records = {
	.table = "shader_summaries",
	.size = sizeof(ShaderSummary),
	.columns =
		(const Column[]){
			CALL_SUMMARY_COLUMNS,
			COLUMN(ShaderSummary, shader, TEXT),
			COLUMN(ShaderSummary, first_frame, INTEGER),
			COLUMN(ShaderSummary, last_frame, INTEGER),
			{ 0 },
		},
};

const RecordType shader_feature_records = {
	.table = "shader_features",
	.size = sizeof(ShaderFeature),
	.columns =
		(const Column[]){
			CALL_FEATURE_COLUMNS,
			COLUMN(ShaderFeature, shader, TEXT),
			COLUMN(ShaderFeature, shares_number, INTEGER),
			{ 0 },
		},
};

const RecordType statistic_name_records = {
	.table = "statistic_names",
	.size = sizeof(StatisticName),
	.columns =
		(const Column[]){
			COLUMN(StatisticName, slot, INTEGER),
			COLUMN(StatisticName, metric, TEXT),
			{ 0 },
		},
};

#define VALUE_COLUMN(number)                                                                       \
	{                                                                                          \
		"value" #number, COLUMN_REAL, offsetof(StatisticRow, values[(number)-1])           \
	}

const RecordType statistic_records = {
	.table = "statistic_rows",
	.size = sizeof(StatisticRow),
	.columns =
		(const Column[]){
			COLUMN(StatisticRow, shader, PROSE),
			COLUMN(StatisticRow, stage, TEXT),
			COLUMN(StatisticRow, origin, PROSE),
			COLUMN(StatisticRow, part, INTEGER),
			VALUE_COLUMN(1),
			VALUE_COLUMN(2),
			VALUE_COLUMN(3),
			VALUE_COLUMN(4),
			VALUE_COLUMN(5),
			VALUE_COLUMN(6),
			VALUE_COLUMN(7),
			VALUE_COLUMN(8),
			{ 0 },
		},
};

const RecordType work_site_records = {
	.table = "work_site_records",
	.size = sizeof(WorkSite),
	.columns =
		(const Column[]){
			COLUMN(WorkSite, queue, PROSE),
			COLUMN(WorkSite, depth, INTEGER),
			COLUMN(WorkSite, kind, PROSE),
			COLUMN(WorkSite, label, PROSE),
			COLUMN(WorkSite, shader, PROSE),
			COLUMN(WorkSite, items, INTEGER),
			COLUMN(WorkSite, duration_ns, INTEGER),
			COLUMN(WorkSite, self_ns, INTEGER),
			{ 0 },
		},
	.numbered = true,
};

const RecordType work_records = {
	.table = "work_records",
	.size = sizeof(WorkRecord),
	.columns =
		(const Column[]){
			COLUMN(WorkRecord, site, INTEGER),
			COLUMN(WorkRecord, frame, INTEGER),
			COLUMN(WorkRecord, start_ns, INTEGER),
			COLUMN(WorkRecord, duration_ns, INTEGER),
			COLUMN(WorkRecord, ceded_ns, INTEGER),
			{ 0 },
		},
	.numbered = true,
	.detail = true,
};

const RecordType *const record_types[] = {
	&frame_records,
	&measurement_records,
	&diagnostic_records,
	&call_summary_records,
	&call_feature_records,
	&stall_records,
	&counter_records,
	&counter_summary_records,
	&sample_records,
	&request_records,
	&request_interval_records,
	&trace_window_records,
	&engine_summary_records,
	&attachment_chunk_records,
	&sample_correction_records,
	&picture_records,
	&trace_match_records,
	&shader_summary_records,
	&shader_feature_records,
	&statistic_name_records,
	&statistic_records,
	&work_site_records,
	&work_records,
	NULL,
};
