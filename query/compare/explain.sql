-- name: calls
SELECT run_id, clock, phase, function, program, shader, calls, cost_ns, median_ns
FROM call_phases
WHERE run_id IN :runs
ORDER BY clock, phase, function, program, shader NULLS FIRST

-- name: calls_by_program
-- For runs of which only some have shaders.
SELECT run_id, clock, phase, function, program, CAST(NULL AS text) AS shader,
       CAST(sum(calls) AS bigint) AS calls, sum(cost_ns) AS cost_ns,
       CASE WHEN count(*) = 1 THEN min(median_ns) END AS median_ns
FROM call_phases
WHERE run_id IN :runs
GROUP BY clock, phase, function, program, run_id
ORDER BY clock, phase, function, program

-- name: without_shaders
SELECT id FROM runs AS r
WHERE id IN :runs AND has_work = 0
  AND NOT EXISTS (SELECT 1 FROM traced_runs WHERE run_id = r.id AND problem IS NULL)

-- name: arguments
SELECT call_no, arguments FROM call_arguments
WHERE workload = :workload AND workload_version = :version AND call_no IN :calls
ORDER BY call_no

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

-- name: work_items
-- An empty :kind stands for all.
SELECT label, kind, shader,
       row_number() OVER (PARTITION BY frame, label, kind, shader ORDER BY position) AS ordinal,
       frame, self_ns
FROM work_items
WHERE run_id = :run AND (:kind = '' OR kind = :kind)
ORDER BY position

-- name: frames_in_window
-- Of the runs whose GPU work was caught in the middle of an application.
SELECT f.run_id, count(*) AS frames
FROM captures AS c
JOIN frames AS f ON f.run_id = c.run_id AND f.capture_id = c.id
WHERE c.run_id IN :runs AND c.work_items > 0 AND c.has_startup = 0 AND f.gpu_ns IS NOT NULL
GROUP BY f.run_id
