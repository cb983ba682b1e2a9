-- The measurements of every run beside those of every other: choose base_run_id and run_id in WHERE.
CREATE VIEW run_comparison AS
SELECT base.run_id AS base_run_id,                    -- the run to compare with
       other.run_id,                                  -- the run compared
       base.metric,                                   -- one that both have
       base.value AS base_value,                      -- in the metric's unit
       other.value,                                   -- in the metric's unit
       other.value / NULLIF(base.value, 0) AS ratio,  -- value over base_value
       other.value - base.value AS difference         -- value less base_value
FROM measurements AS base
JOIN measurements AS other ON other.metric = base.metric;

-- Internal: the whole functions and whole programs of every run beside those of every other.
CREATE VIEW paired_call_summaries AS
SELECT base_run_id,  -- the run to compare with
       run_id,       -- the run compared
       function,     -- one that either calls
       program,      -- one that either uses; 0 is no program
       base_calls,   -- how many calls the base run lists
       calls,        -- how many calls the compared run lists
       base_cpu_ns,  -- their total CPU time in the base run
       cpu_ns,       -- their total CPU time in the compared run
       CAST(cpu_ns AS double precision) / NULLIF(base_cpu_ns, 0) AS cpu_ratio,  -- cpu_ns over base_cpu_ns
       CASE WHEN calls = 0 THEN 0 ELSE cpu_ns END
           - CASE WHEN base_calls = 0 THEN 0 ELSE base_cpu_ns END AS cpu_difference_ns,  -- cpu_ns less base_cpu_ns
       base_gpu_ns,  -- their total GPU time in the base run
       gpu_ns,       -- their total GPU time in the compared run
       CAST(gpu_ns AS double precision) / NULLIF(base_gpu_ns, 0) AS gpu_ratio,  -- gpu_ns over base_gpu_ns
       CASE WHEN calls = 0 THEN 0 ELSE gpu_ns END
           - CASE WHEN base_calls = 0 THEN 0 ELSE base_gpu_ns END AS gpu_difference_ns  -- gpu_ns less base_gpu_ns
FROM (
    SELECT base.run_id AS base_run_id, r.id AS run_id, base.function, base.program,
           base.calls AS base_calls, COALESCE(other.calls, 0) AS calls,
           base.cpu_ns AS base_cpu_ns, other.cpu_ns, base.gpu_ns AS base_gpu_ns, other.gpu_ns
    FROM call_summaries AS base
    CROSS JOIN run_records AS r
    LEFT JOIN call_summaries AS other
           ON other.run_id = r.id AND other.capture_id = r.primary_capture_id
          AND other.program = base.program AND other.function = base.function
    UNION ALL
    SELECT r.id, other.run_id, other.function, other.program, 0, other.calls, NULL, other.cpu_ns,
           NULL, other.gpu_ns
    FROM call_summaries AS other
    CROSS JOIN run_records AS r
    WHERE NOT EXISTS (
        SELECT 1 FROM call_summaries AS base
        WHERE base.run_id = r.id AND base.capture_id = r.primary_capture_id
          AND base.program = other.program AND base.function = other.function)
) AS paired;

-- The functions of every run beside those of every other: choose base_run_id and run_id in WHERE.
-- One that only one of the runs calls has 0 calls and NULL times in the other.
CREATE VIEW function_comparison AS
SELECT base_run_id, run_id, function, base_calls, calls, base_cpu_ns, cpu_ns, cpu_ratio,
       cpu_difference_ns, base_gpu_ns, gpu_ns, gpu_ratio, gpu_difference_ns
FROM paired_call_summaries
WHERE program = -1;

-- As function_comparison, for programs.
CREATE VIEW program_comparison AS
SELECT base_run_id, run_id, program, base_calls, calls, base_cpu_ns, cpu_ns, cpu_ratio,
       cpu_difference_ns, base_gpu_ns, gpu_ns, gpu_ratio, gpu_difference_ns
FROM paired_call_summaries
WHERE function = '';

-- Internal: the time of each pair on each clock. After frame 0 it is steady up to the count times
-- the median, and further as far as the 90th percentile shows that many calls are that slow.
CREATE VIEW clock_call_stats AS
SELECT run_id, function, program, clock, calls, steady_calls, median_ns, startup_ns, later_ns,
       steady_calls * median_ns + CASE WHEN room_ns <= 0 OR excess_ns <= 0 THEN 0
                                       WHEN room_ns < excess_ns THEN room_ns
                                       ELSE excess_ns END AS steady_ns
FROM (
    SELECT *, steady_calls * (p90_ns - 3 * median_ns) / 2 AS room_ns,
           later_ns - steady_calls * median_ns AS excess_ns
    FROM (
        SELECT run_id, function, program, 'cpu' AS clock, cpu_calls AS calls,
               cpu_steady_calls AS steady_calls, cpu_steady_median_ns AS median_ns,
               cpu_p90_ns AS p90_ns, cpu_startup_ns AS startup_ns, cpu_ns - cpu_startup_ns AS later_ns
        FROM call_stats WHERE cpu_calls > 0
        UNION ALL
        SELECT run_id, function, program, 'gpu', gpu_calls, gpu_steady_calls, gpu_steady_median_ns,
               gpu_p90_ns, gpu_startup_ns, gpu_ns - gpu_startup_ns
        FROM call_stats WHERE gpu_calls > 0
    ) AS clocks
) AS measured;

-- The time of each function and program, split into the phases that `explain` ranks.
CREATE VIEW call_phases AS
SELECT run_id,                -- in runs
       function,              -- its name
       program,               -- 0 is no program
       clock,                 -- 'cpu' or 'gpu'
       'steady' AS phase,     -- 'steady', 'start-up' for frame 0, or 'spikes' for the rest
       steady_calls AS calls, -- how many have a time in frame 0, or for the others after it
       steady_ns AS cost_ns,  -- their time in that phase
       median_ns              -- the median of the steady ones; NULL in the other phases
FROM clock_call_stats WHERE steady_calls > 0
UNION ALL
SELECT run_id, function, program, clock, 'start-up', calls - steady_calls, startup_ns, NULL
FROM clock_call_stats WHERE calls > steady_calls
UNION ALL
SELECT run_id, function, program, clock, 'spikes', steady_calls, later_ns - steady_ns, NULL
FROM clock_call_stats WHERE steady_calls > 0;
