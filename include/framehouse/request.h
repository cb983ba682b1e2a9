/* The work that a kernel trace shows going through the GPU, and what it adds up to. */
#pragma once

#include "framehouse/capture.h"

/* Times are on the capture's clock. migrations/ says what each member means. */
typedef struct {
	const char *engine, *virtual_engine, *process;
	int64_t pid, context, seqno;
	int64_t queued_at_ns, ready_at_ns, handed_at_ns, started_at_ns, signalled_at_ns,
		ended_at_ns;
	int64_t retired_at_ns;
	int64_t gpu_ns, wait_ns, preemptions;
	int64_t spans; /* a request's only span follows from its start and is not stored apart */
	int64_t estimated;
} Request;

typedef enum {
	INTERVAL_HELD,
	INTERVAL_PREEMPTED,
	INTERVAL_WAITED,
} IntervalKind;

/* A part of a request's life. */
typedef struct {
	const char *engine, *virtual_engine, *process;
	int64_t context, seqno;
	int64_t kind;
	int64_t start_ns, end_ns;
} RequestInterval;

typedef struct {
	int64_t start_ns, end_ns;
} TimeRange;

/* The part of a trace that its summaries cover. */
typedef struct {
	int64_t start_ns, end_ns;
	int64_t first_event_ns;
	int64_t events, lost_events;
} TraceWindow;

typedef struct {
	const char *scope; /* "gpu", "engine", "virtual", "process" or "context" */
	const char *engine;
	int64_t context;
	const char *process;
	int64_t requests, batches;
	double batch_ns;
	int64_t busy_ns, wait_ns;
	double busy_pct, idle_pct, runnable_pct, queued_pct, wait_pct;
	double submit_ns, execute_ns, save_ns;
	double queue_latency_ns, queue_p50_ns, queue_p90_ns, queue_p99_ns;
	double latency_p50_ns, latency_p90_ns, latency_p99_ns;
	int64_t preemptions;
} EngineSummary;

typedef struct {
	Chunk content;
} AttachmentChunk;

extern const RecordType request_records, request_interval_records, trace_window_records,
	engine_summary_records, attachment_chunk_records;

/* The earliest and the latest time known of a request. Its retirement counts only if it is all. */
TimeRange request_life(const Request *request);

typedef enum {
	GROUP_BY_ENGINE,
	GROUP_BY_PROCESS,
	GROUP_BY_CONTEXT,
} UsageGrouping;

/* Sums up requests and their intervals, given in any order, over a window. */
typedef struct EngineUsage EngineUsage;

EngineUsage *engine_usage_new(TimeRange window, UsageGrouping grouping);
void engine_usage_free(EngineUsage *usage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EngineUsage, engine_usage_free)

void engine_usage_add_request(EngineUsage *usage, const Request *request);
void engine_usage_add_interval(EngineUsage *usage, const RequestInterval *interval);

/* An array of EngineSummary: the engines, the virtual engines, the whole GPU, then the groups. */
GArray *engine_usage_summarise(EngineUsage *usage);
