-- name: calls
SELECT run_id, clock, phase, function, program, calls, cost_ns, median_ns
FROM call_phases
WHERE run_id IN :runs
ORDER BY clock, phase, function, program

-- name: requests
SELECT p.run_id, p.engine, p.process, sum(p.requests) AS calls, sum(p.gpu_ns) AS cost_ns,
       CAST(NULL AS double precision) AS median_ns,
       (SELECT sum(duration_ns) FROM trace_windows WHERE run_id = p.run_id) AS window_ns
FROM process_stats AS p
WHERE p.run_id IN :runs AND p.gpu_ns IS NOT NULL
GROUP BY p.run_id, p.engine, p.process
ORDER BY p.engine, p.process

-- name: span
SELECT max(span_ns) FROM captures WHERE run_id = :run AND calls > 0
