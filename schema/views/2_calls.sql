-- Impossible times are in none of these. docs/statistics.md defines the figures.

CREATE VIEW grouped_call_stats AS
SELECT run_id,                            -- in runs
       NULLIF(function, '') AS function,  -- NULL for a whole program
       NULLIF(program, -1) AS program,    -- NULL for a whole function; 0 is no program
       calls,                             -- how many are listed
       pixels,                            -- samples that passed
       cpu_calls,                         -- how many have a CPU time
       cpu_ns,                            -- their total
       CAST(cpu_ns AS double precision) / NULLIF(cpu_calls, 0) AS cpu_mean_ns,  -- their mean
       cpu_stddev_ns,                     -- sample standard deviation
       cpu_min_ns,                        -- the shortest
       cpu_median_ns,                     -- 50th percentile
       cpu_p90_ns,                        -- 90th percentile
       cpu_p99_ns,                        -- 99th percentile
       cpu_max_ns,                        -- the longest
       cpu_startup_ns,                    -- their total in frame 0
       cpu_steady_calls,                  -- how many came after frame 0
       cpu_steady_median_ns,              -- the median of those
       cpu_worst_frame,                   -- the frame of the longest
       cpu_worst_call_no,                 -- its call number
       gpu_calls, gpu_ns,                 -- the same fourteen for GPU time
       CAST(gpu_ns AS double precision) / NULLIF(gpu_calls, 0) AS gpu_mean_ns,
       gpu_stddev_ns, gpu_min_ns, gpu_median_ns, gpu_p90_ns, gpu_p99_ns, gpu_max_ns,
       gpu_startup_ns, gpu_steady_calls, gpu_steady_median_ns, gpu_worst_frame, gpu_worst_call_no,
       CASE WHEN program = -1 THEN 'function'
            WHEN function = '' THEN 'program'
            ELSE 'pair' END AS grouped_by  -- which of the next three views holds the row
FROM call_summaries;

CREATE VIEW function_stats AS
SELECT * FROM grouped_call_stats WHERE grouped_by = 'function';

CREATE VIEW program_stats AS
SELECT * FROM grouped_call_stats WHERE grouped_by = 'program';

CREATE VIEW call_stats AS
SELECT * FROM grouped_call_stats WHERE grouped_by = 'pair';

-- What each capture measured, even where another capture of its run gives the same metric.
CREATE VIEW capture_measurements AS
SELECT run_id, capture_id, metric, value FROM measurement_records;
