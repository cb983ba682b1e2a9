-- A side's medians need each of its runs once. So each base run is set beside the first of the
-- other side, and each other run beside the first of the base.

-- name: function
SELECT function AS key, base_run_id, run_id, base_calls, calls, base_cpu_ns, cpu_ns, base_gpu_ns, gpu_ns
FROM function_comparison WHERE base_run_id IN :base_runs AND run_id = :run
UNION ALL
SELECT function, base_run_id, run_id, base_calls, calls, base_cpu_ns, cpu_ns, base_gpu_ns, gpu_ns
FROM function_comparison WHERE base_run_id = :base_run AND run_id IN :runs AND run_id <> :run
ORDER BY key

-- name: program
SELECT program AS key, base_run_id, run_id, base_calls, calls, base_cpu_ns, cpu_ns, base_gpu_ns, gpu_ns
FROM program_comparison WHERE base_run_id IN :base_runs AND run_id = :run
UNION ALL
SELECT program, base_run_id, run_id, base_calls, calls, base_cpu_ns, cpu_ns, base_gpu_ns, gpu_ns
FROM program_comparison WHERE base_run_id = :base_run AND run_id IN :runs AND run_id <> :run
ORDER BY key

-- name: frame
-- Frames need no pairing: a row is one side's, and has the same columns as above.
SELECT frame AS key, run_id AS base_run_id, CAST(NULL AS bigint) AS run_id,
       calls AS base_calls, CAST(NULL AS bigint) AS calls,
       cpu_ns AS base_cpu_ns, CAST(NULL AS bigint) AS cpu_ns,
       gpu_ns AS base_gpu_ns, CAST(NULL AS bigint) AS gpu_ns,
       duration_ns AS base_duration_ns, CAST(NULL AS bigint) AS duration_ns
FROM measured_frames WHERE run_id IN :base_runs AND impossible = 0
UNION ALL
SELECT frame, NULL, run_id, NULL, calls, NULL, cpu_ns, NULL, gpu_ns, NULL, duration_ns
FROM measured_frames WHERE run_id IN :runs AND impossible = 0
ORDER BY key

-- name: shader
-- As for frames. One shader may have had several numbers.
SELECT shader AS key, run_id AS base_run_id, CAST(NULL AS bigint) AS run_id,
       CAST(sum(calls) AS bigint) AS base_calls, CAST(NULL AS bigint) AS calls,
       CAST(sum(cpu_ns) AS bigint) AS base_cpu_ns, CAST(NULL AS bigint) AS cpu_ns,
       CAST(sum(gpu_ns) AS bigint) AS base_gpu_ns, CAST(NULL AS bigint) AS gpu_ns
FROM shader_call_stats WHERE run_id IN :base_runs AND function IS NULL AND shader IS NOT NULL
GROUP BY shader, run_id
UNION ALL
SELECT shader, NULL, run_id, NULL, CAST(sum(calls) AS bigint), NULL, CAST(sum(cpu_ns) AS bigint),
       NULL, CAST(sum(gpu_ns) AS bigint)
FROM shader_call_stats WHERE run_id IN :runs AND function IS NULL AND shader IS NOT NULL
GROUP BY shader, run_id
ORDER BY key

-- name: label
-- As for frames: the self time of the GPU work under each path of labels.
SELECT label AS key, run_id AS base_run_id, CAST(NULL AS bigint) AS run_id,
       CAST(sum(items) AS bigint) AS base_calls, CAST(NULL AS bigint) AS calls,
       CAST(NULL AS bigint) AS base_cpu_ns, CAST(NULL AS bigint) AS cpu_ns,
       CAST(sum(self_ns) AS bigint) AS base_gpu_ns, CAST(NULL AS bigint) AS gpu_ns
FROM work_sites WHERE run_id IN :base_runs AND label IS NOT NULL
GROUP BY label, run_id
UNION ALL
SELECT label, NULL, run_id, NULL, CAST(sum(items) AS bigint), NULL, NULL, NULL,
       CAST(sum(self_ns) AS bigint)
FROM work_sites WHERE run_id IN :runs AND label IS NOT NULL
GROUP BY label, run_id
ORDER BY key
