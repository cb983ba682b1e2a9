-- name: summaries
SELECT * FROM grouped_call_stats
WHERE run_id = :run AND grouped_by = :grouped_by
ORDER BY function NULLS FIRST, program NULLS FIRST

-- name: shaders
SELECT * FROM shader_call_stats
WHERE run_id = :run AND function IS NULL
ORDER BY program, shader NULLS FIRST

-- name: traced
SELECT problem FROM traced_runs WHERE run_id = :run

-- name: whole
SELECT (SELECT sum(cpu_ns) FROM function_stats WHERE run_id = :run) AS cpu_ns,
       (SELECT sum(gpu_ns) FROM function_stats WHERE run_id = :run) AS gpu_ns,
       (SELECT max(span_ns) FROM captures WHERE run_id = :run AND calls > 0) AS span_ns
