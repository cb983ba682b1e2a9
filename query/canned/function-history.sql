-- One function's steady-state cost in every build: the least over the repetitions
-- :function text  such as glDrawArrays
SELECT r.device, r.workload, r.mode, r.branch, r.build, count(*) AS runs,
       min(f.cpu_steady_calls * f.cpu_steady_median_ns) AS cpu_cost_ns,
       min(f.gpu_steady_calls * f.gpu_steady_median_ns) AS gpu_cost_ns
FROM runs AS r
JOIN function_stats AS f ON f.run_id = r.id
WHERE f.function = :function AND r.counted = 1 AND r.position IS NOT NULL
GROUP BY r.device, r.workload, r.workload_version, r.variant, r.mode, r.branch, r.position, r.build
ORDER BY r.device, r.workload, r.workload_version, r.variant, r.mode, r.branch, r.position
