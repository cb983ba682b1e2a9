-- name: windows
SELECT w.capture_id, w.start_ns, w.start_ns + w.duration_ns AS end_ns,
       w.start_ns - w.skipped_ns AS first_event_ns, r.pruned
FROM trace_windows AS w
JOIN runs AS r ON r.id = w.run_id
WHERE w.run_id = :run
ORDER BY w.capture_id

-- name: doubts
SELECT detail FROM diagnostics WHERE run_id = :run AND capture_id = :capture ORDER BY code

-- name: summaries
SELECT scope, engine, context, process, requests, batches, batch_ns, busy_ns, wait_ns, busy_pct,
       idle_pct, runnable_pct, queued_pct, wait_pct, submit_ns, execute_ns, save_ns,
       queue_latency_ns, queue_p50_ns, queue_p90_ns, queue_p99_ns, latency_p50_ns, latency_p90_ns,
       latency_p99_ns, preemptions
FROM grouped_request_stats
WHERE run_id = :run AND capture_id = :capture
ORDER BY position

-- name: requests
SELECT engine, virtual_engine, process, pid, context, seqno, queued_at_ns, ready_at_ns,
       handed_at_ns, started_at_ns, signalled_at_ns, ended_at_ns, retired_at_ns, gpu_ns, wait_ns,
       preemptions, spans, estimated
FROM requests
WHERE run_id = :run AND capture_id = :capture
ORDER BY position

-- name: intervals
SELECT engine, virtual_engine, process, context, seqno, kind, start_ns, end_ns
FROM request_parts
WHERE run_id = :run AND capture_id = :capture
