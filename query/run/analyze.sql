-- name: profile
SELECT device, workload, build, mode, status,
       (SELECT count(*) FROM measured_frames WHERE run_id = :run AND partial = 0) AS frames,
       (SELECT sum(calls) FROM captures WHERE run_id = :run) AS calls,
       (SELECT sum(cpu_ns) FROM function_stats WHERE run_id = :run) AS cpu_ns,
       (SELECT sum(gpu_ns) FROM function_stats WHERE run_id = :run) AS gpu_ns
FROM runs
WHERE id = :run

-- name: timed_functions
SELECT 'cpu' AS clock, function, cpu_calls AS calls, cpu_ns AS total_ns, cpu_min_ns AS min_ns,
       cpu_max_ns AS max_ns, cpu_stddev_ns AS stddev_ns
FROM function_stats WHERE run_id = :run AND cpu_calls > 0
UNION ALL
SELECT 'gpu', function, gpu_calls, gpu_ns, gpu_min_ns, gpu_max_ns, gpu_stddev_ns
FROM function_stats WHERE run_id = :run AND gpu_calls > 0
