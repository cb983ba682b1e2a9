-- The calls of each run, summed up in three ways. Impossible times are left out. GPU work
-- is here too, with its kind as the function, program 0, and its self time as the GPU time.
CREATE VIEW grouped_call_stats AS
SELECT run_id,
       NULLIF(function, '') AS function,  -- NULL for a whole program
       NULLIF(program, -1) AS program,    -- NULL for a whole function; 0 is no program
       calls, pixels, cpu_calls, cpu_ns,
       CAST(cpu_ns AS double precision) / NULLIF(cpu_calls, 0) AS cpu_mean_ns,  -- their mean
       cpu_stddev_ns, cpu_min_ns, cpu_median_ns, cpu_p90_ns, cpu_p99_ns, cpu_max_ns,
       cpu_startup_ns, cpu_steady_calls, cpu_steady_median_ns, cpu_worst_frame, cpu_worst_call_no,
       gpu_calls, gpu_ns,                 -- the same fourteen for GPU time
       CAST(gpu_ns AS double precision) / NULLIF(gpu_calls, 0) AS gpu_mean_ns,
       gpu_stddev_ns, gpu_min_ns, gpu_median_ns, gpu_p90_ns, gpu_p99_ns, gpu_max_ns,
       gpu_startup_ns, gpu_steady_calls, gpu_steady_median_ns, gpu_worst_frame, gpu_worst_call_no,
       CASE WHEN program = -1 THEN 'function'
            WHEN function = '' THEN 'program'
            ELSE 'pair' END AS grouped_by  -- 'function', 'program' or 'pair'
FROM call_summaries;

-- A row for each function.
CREATE VIEW function_stats AS
SELECT * FROM grouped_call_stats WHERE grouped_by = 'function';

-- A row for each program.
CREATE VIEW program_stats AS
SELECT * FROM grouped_call_stats WHERE grouped_by = 'program';

-- A row for each pair of the two.
CREATE VIEW call_stats AS
SELECT * FROM grouped_call_stats WHERE grouped_by = 'pair';
