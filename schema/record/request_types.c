/* The records of kernel traces and attachments. The migrations say what the columns mean. */
#include "framehouse/request.h"

const RecordType request_records = {
	.table = "request_records",
	.size = sizeof(Request),
	.columns =
		(const Column[]){
			NAME_COLUMN(Request, engine),
			NAME_COLUMN(Request, virtual_engine),
			NAME_COLUMN(Request, process),
			COLUMN(Request, pid, INTEGER),
			COLUMN(Request, context, INTEGER),
			COLUMN(Request, seqno, INTEGER),
			COLUMN(Request, queued_at_ns, INTEGER),
			COLUMN(Request, ready_at_ns, INTEGER),
			COLUMN(Request, handed_at_ns, INTEGER),
			COLUMN(Request, started_at_ns, INTEGER),
			COLUMN(Request, signalled_at_ns, INTEGER),
			COLUMN(Request, ended_at_ns, INTEGER),
			COLUMN(Request, retired_at_ns, INTEGER),
			COLUMN(Request, gpu_ns, INTEGER),
			COLUMN(Request, wait_ns, INTEGER),
			COLUMN(Request, preemptions, INTEGER),
			COLUMN(Request, spans, INTEGER),
			COLUMN(Request, estimated, INTEGER),
			{ 0 },
		},
	.numbered = true,
	.detail = true,
};

const RecordType request_interval_records = {
	.table = "request_intervals",
	.size = sizeof(RequestInterval),
	.columns =
		(const Column[]){
			NAME_COLUMN(RequestInterval, engine),
			NAME_COLUMN(RequestInterval, virtual_engine),
			NAME_COLUMN(RequestInterval, process),
			COLUMN(RequestInterval, context, INTEGER),
			COLUMN(RequestInterval, seqno, INTEGER),
			COLUMN(RequestInterval, kind, INTEGER),
			COLUMN(RequestInterval, start_ns, INTEGER),
			COLUMN(RequestInterval, end_ns, INTEGER),
			{ 0 },
		},
	.numbered = true,
	.detail = true,
};

const RecordType trace_window_records = {
	.table = "trace_window_records",
	.size = sizeof(TraceWindow),
	.columns =
		(const Column[]){
			COLUMN(TraceWindow, start_ns, INTEGER),
			COLUMN(TraceWindow, end_ns, INTEGER),
			COLUMN(TraceWindow, first_event_ns, INTEGER),
			COLUMN(TraceWindow, events, INTEGER),
			COLUMN(TraceWindow, lost_events, INTEGER),
			{ 0 },
		},
};

const RecordType engine_summary_records = {
	.table = "engine_summaries",
	.size = sizeof(EngineSummary),
	.columns =
		(const Column[]){
			COLUMN(EngineSummary, scope, TEXT),
			COLUMN(EngineSummary, engine, TEXT),
			COLUMN(EngineSummary, context, INTEGER),
			COLUMN(EngineSummary, process, TEXT),
			COLUMN(EngineSummary, requests, INTEGER),
			COLUMN(EngineSummary, batches, INTEGER),
			COLUMN(EngineSummary, batch_ns, REAL),
			COLUMN(EngineSummary, busy_ns, INTEGER),
			COLUMN(EngineSummary, wait_ns, INTEGER),
			COLUMN(EngineSummary, busy_pct, REAL),
			COLUMN(EngineSummary, idle_pct, REAL),
			COLUMN(EngineSummary, runnable_pct, REAL),
			COLUMN(EngineSummary, queued_pct, REAL),
			COLUMN(EngineSummary, wait_pct, REAL),
			COLUMN(EngineSummary, submit_ns, REAL),
			COLUMN(EngineSummary, execute_ns, REAL),
			COLUMN(EngineSummary, save_ns, REAL),
			COLUMN(EngineSummary, queue_latency_ns, REAL),
			COLUMN(EngineSummary, queue_p50_ns, REAL),
			COLUMN(EngineSummary, queue_p90_ns, REAL),
			COLUMN(EngineSummary, queue_p99_ns, REAL),
			COLUMN(EngineSummary, latency_p50_ns, REAL),
			COLUMN(EngineSummary, latency_p90_ns, REAL),
			COLUMN(EngineSummary, latency_p99_ns, REAL),
			COLUMN(EngineSummary, preemptions, INTEGER),
			{ 0 },
		},
	.numbered = true,
};

const RecordType attachment_chunk_records = {
	.table = "attachment_chunks",
	.size = sizeof(AttachmentChunk),
	.columns =
		(const Column[]){
			COLUMN(AttachmentChunk, content, BYTES),
			{ 0 },
		},
	.numbered = true,
	.detail = true,
};
