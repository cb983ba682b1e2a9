-- name: run
SELECT r.device, r.workload, r.workload_version, r.variant, r.branch, r.build, r.captured_at,
       r.pruned, c.status, c.hash, c.mode, c.span_ns, c.sequence_hash, c.calls,
       (SELECT count(*) FROM function_stats WHERE run_id = r.id AND cpu_calls > 0) AS has_cpu,
       (SELECT count(*) FROM function_stats WHERE run_id = r.id AND gpu_calls > 0) AS has_gpu
FROM runs AS r
JOIN captures AS c ON c.run_id = r.id
WHERE r.id = :run AND c.calls > 0

-- name: frames
SELECT frame, partial, calls, start_ns, duration_ns
FROM measured_frames WHERE run_id = :run ORDER BY frame

-- name: tags
SELECT key, value FROM tags WHERE run_id = :run
