-- These pair every run with every other: choose base_run_id and run_id in WHERE.

CREATE VIEW run_comparison AS
SELECT base.run_id AS base_run_id,                    -- the run to compare with
       other.run_id,                                  -- the run compared
       base.metric,                                   -- one that both have
       base.value AS base_value,                      -- in the metric's unit
       other.value,                                   -- the same
       other.value / NULLIF(base.value, 0) AS ratio,  -- value over base_value
       other.value - base.value AS difference         -- value less base_value
FROM measurements AS base
JOIN measurements AS other ON other.metric = base.metric;

-- A function that only one of the runs calls has 0 calls and NULL times in the other.
CREATE VIEW function_comparison AS
SELECT base_run_id,  -- the run to compare with
       run_id,       -- the run compared
       function,     -- one that either calls
       base_calls,   -- how many calls the base run lists
       calls,        -- and the other
       base_cpu_ns,  -- their total CPU time in the base run
       cpu_ns,       -- and in the other
       CAST(cpu_ns AS double precision) / NULLIF(base_cpu_ns, 0) AS cpu_ratio,  -- over the base
       CASE WHEN calls = 0 THEN 0 ELSE cpu_ns END
           - CASE WHEN base_calls = 0 THEN 0 ELSE base_cpu_ns END AS cpu_difference_ns,  -- less it
       base_gpu_ns,  -- the same four for GPU time
       gpu_ns,
       CAST(gpu_ns AS double precision) / NULLIF(base_gpu_ns, 0) AS gpu_ratio,
       CASE WHEN calls = 0 THEN 0 ELSE gpu_ns END
           - CASE WHEN base_calls = 0 THEN 0 ELSE base_gpu_ns END AS gpu_difference_ns
FROM (
    SELECT base.run_id AS base_run_id, r.id AS run_id, base.function,
           base.calls AS base_calls, COALESCE(other.calls, 0) AS calls,
           base.cpu_ns AS base_cpu_ns, other.cpu_ns, base.gpu_ns AS base_gpu_ns, other.gpu_ns
    FROM call_summaries AS base
    CROSS JOIN run_records AS r
    LEFT JOIN call_summaries AS other
        ON other.run_id = r.id AND other.program = -1 AND other.function = base.function
    WHERE base.program = -1
    UNION ALL
    SELECT r.id, other.run_id, other.function, 0, other.calls, NULL, other.cpu_ns, NULL, other.gpu_ns
    FROM call_summaries AS other
    CROSS JOIN run_records AS r
    WHERE other.program = -1 AND NOT EXISTS (
        SELECT 1 FROM call_summaries AS base
        WHERE base.run_id = r.id AND base.program = -1 AND base.function = other.function)
) AS paired;
