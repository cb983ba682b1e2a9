-- name: pairs
SELECT run_id, function, program,
       cpu_steady_calls AS cpu_calls, cpu_steady_median_ns AS cpu_median_ns,
       cpu_calls - cpu_steady_calls AS cpu_startup_calls,
       cpu_steady_calls * cpu_steady_median_ns AS cpu_steady_ns, cpu_startup_ns,
       cpu_ns - cpu_startup_ns - cpu_steady_calls * cpu_steady_median_ns AS cpu_spikes_ns,
       gpu_steady_calls AS gpu_calls, gpu_steady_median_ns AS gpu_median_ns,
       gpu_calls - gpu_steady_calls AS gpu_startup_calls,
       gpu_steady_calls * gpu_steady_median_ns AS gpu_steady_ns, gpu_startup_ns,
       gpu_ns - gpu_startup_ns - gpu_steady_calls * gpu_steady_median_ns AS gpu_spikes_ns
FROM call_stats
WHERE run_id IN :runs
ORDER BY function, program, run_id

-- name: engines
SELECT run_id, engine, process, requests, gpu_ns
FROM process_stats
WHERE run_id IN :runs
ORDER BY engine, process NULLS LAST, run_id
