-- name: windows
SELECT w.capture_id, w.start_ns, w.end_ns, w.first_event_ns, c.clock_offset_ns, r.pruned
FROM trace_window_records AS w
JOIN captures AS c ON c.id = w.capture_id
JOIN run_records AS r ON r.id = w.run_id
WHERE w.run_id = :run
ORDER BY w.capture_id

-- name: doubts
SELECT detail FROM diagnostics WHERE run_id = :run AND capture_id = :capture ORDER BY code

-- name: summaries
SELECT scope, engine, context, process, requests, batches, batch_ns, busy_ns, wait_ns, busy_pct,
       idle_pct, runnable_pct, queued_pct, wait_pct, submit_ns, execute_ns, save_ns,
       queue_latency_ns, queue_p50_ns, queue_p90_ns, queue_p99_ns, latency_p50_ns, latency_p90_ns,
       latency_p99_ns, preemptions
FROM engine_summaries
WHERE run_id = :run AND capture_id = :capture
ORDER BY position

-- name: requests
SELECT e.name, v.name, p.name, r.pid, r.context, r.seqno, r.queued_at_ns, r.ready_at_ns,
       r.handed_at_ns, r.started_at_ns, r.signalled_at_ns, r.ended_at_ns, r.retired_at_ns, r.gpu_ns,
       r.wait_ns, r.preemptions, r.spans, r.estimated
FROM request_records AS r
LEFT JOIN names AS e ON e.id = r.engine_id
LEFT JOIN names AS v ON v.id = r.virtual_engine_id
LEFT JOIN names AS p ON p.id = r.process_id
WHERE r.run_id = :run AND r.capture_id = :capture
ORDER BY r.position

-- name: intervals
SELECT e.name, v.name, p.name, i.context, i.seqno, i.kind, i.start_ns, i.end_ns
FROM request_intervals AS i
LEFT JOIN names AS e ON e.id = i.engine_id
LEFT JOIN names AS v ON v.id = i.virtual_engine_id
LEFT JOIN names AS p ON p.id = i.process_id
WHERE i.run_id = :run AND i.capture_id = :capture
