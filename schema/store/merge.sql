-- name: run
SELECT r.id, r.device, r.workload, r.workload_version, r.variant, r.branch, r.build, r.captured_at,
       r.pruned, c.status, c.hash, c.mode, c.span_ns,
       (SELECT value FROM measurements WHERE run_id = r.id AND metric = 'fps') AS fps,
       (SELECT value FROM measurements WHERE run_id = r.id AND metric = 'frames') AS frames,
       (SELECT count(*) FROM function_stats WHERE run_id = r.id AND cpu_calls > 0) AS "CPU",
       (SELECT count(*) FROM function_stats WHERE run_id = r.id AND gpu_calls > 0) AS "GPU"
FROM runs AS r
JOIN captures AS c ON c.run_id = r.id
WHERE r.id = :run AND c.calls > 0

-- name: frames
-- Those of the run's profile, which are numbered without gaps.
SELECT f.frame, f.partial, f.calls, f.start_ns, f.duration_ns
FROM captures AS c
JOIN frames AS f ON f.run_id = c.run_id AND f.capture_id = c.id AND f.stream = c.stream
WHERE c.run_id = :run AND c.calls > 0 AND f.frame >= :first AND f.frame <= :last
ORDER BY f.frame

-- name: tags
SELECT key, value FROM tags WHERE run_id = :run
