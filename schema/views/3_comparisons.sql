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
    -- The base run's rows, then those that only the other has. Neither this view nor the next two
    -- is a UNION, into which SQLite would not pass `run_id IN (SELECT ...)`.
    SELECT base_run.id AS base_run_id, run.id AS run_id, own.function, own.program,
           CASE WHEN side.is_base = 1 THEN own.calls ELSE 0 END AS base_calls,
           CASE WHEN side.is_base = 1 THEN COALESCE(twin.calls, 0) ELSE own.calls END AS calls,
           CASE WHEN side.is_base = 1 THEN own.cpu_ns END AS base_cpu_ns,
           CASE WHEN side.is_base = 1 THEN twin.cpu_ns ELSE own.cpu_ns END AS cpu_ns,
           CASE WHEN side.is_base = 1 THEN own.gpu_ns END AS base_gpu_ns,
           CASE WHEN side.is_base = 1 THEN twin.gpu_ns ELSE own.gpu_ns END AS gpu_ns
    FROM run_records AS base_run
    CROSS JOIN run_records AS run
    CROSS JOIN (SELECT column1 AS is_base FROM (VALUES (1), (0)) AS sides) AS side
    JOIN call_summaries AS own
      ON own.run_id = CASE WHEN side.is_base = 1 THEN base_run.id ELSE run.id END
    -- The twin's run follows from own's, so PostgreSQL seeks by the whole key even without statistics.
    LEFT JOIN call_summaries AS twin
           ON twin.run_id = CASE WHEN own.run_id = base_run.id THEN run.id ELSE base_run.id END
          AND twin.capture_id = CASE WHEN own.run_id = base_run.id THEN run.primary_capture_id
                                     ELSE base_run.primary_capture_id END
          AND twin.program = own.program AND twin.function = own.function
    WHERE side.is_base = 1 OR twin.run_id IS NULL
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

-- Internal: each pair of function and program, with its shaders apart where a trace tells them.
CREATE VIEW split_call_stats AS
SELECT p.run_id, p.function, p.program, NULLIF(s.shader, '') AS shader,
       CASE WHEN s.run_id IS NULL THEN p.cpu_calls ELSE s.cpu_calls END AS cpu_calls,
       CASE WHEN s.run_id IS NULL THEN p.cpu_ns ELSE s.cpu_ns END AS cpu_ns,
       CASE WHEN s.run_id IS NULL THEN p.cpu_p90_ns ELSE s.cpu_p90_ns END AS cpu_p90_ns,
       CASE WHEN s.run_id IS NULL THEN p.cpu_startup_ns ELSE s.cpu_startup_ns END AS cpu_startup_ns,
       CASE WHEN s.run_id IS NULL THEN p.cpu_steady_calls
            ELSE s.cpu_steady_calls END AS cpu_steady_calls,
       CASE WHEN s.run_id IS NULL THEN p.cpu_steady_median_ns
            ELSE s.cpu_steady_median_ns END AS cpu_steady_median_ns,
       CASE WHEN s.run_id IS NULL THEN p.gpu_calls ELSE s.gpu_calls END AS gpu_calls,
       CASE WHEN s.run_id IS NULL THEN p.gpu_ns ELSE s.gpu_ns END AS gpu_ns,
       CASE WHEN s.run_id IS NULL THEN p.gpu_p90_ns ELSE s.gpu_p90_ns END AS gpu_p90_ns,
       CASE WHEN s.run_id IS NULL THEN p.gpu_startup_ns ELSE s.gpu_startup_ns END AS gpu_startup_ns,
       CASE WHEN s.run_id IS NULL THEN p.gpu_steady_calls
            ELSE s.gpu_steady_calls END AS gpu_steady_calls,
       CASE WHEN s.run_id IS NULL THEN p.gpu_steady_median_ns
            ELSE s.gpu_steady_median_ns END AS gpu_steady_median_ns
FROM call_summaries AS p
LEFT JOIN shader_summaries AS s
       ON s.run_id = p.run_id AND s.capture_id = p.capture_id AND s.program = p.program
      AND s.function = p.function
WHERE p.program <> -1 AND p.function <> '';

-- Internal: the time of each pair on each clock. After frame 0 it is steady up to the count times
-- the median, and further as far as the 90th percentile shows that many calls are that slow.
CREATE VIEW clock_call_stats AS
SELECT run_id, function, program, clock, calls, steady_calls, median_ns, startup_ns, later_ns,
       steady_calls * median_ns + CASE WHEN room_ns <= 0 OR excess_ns <= 0 THEN 0
                                       WHEN room_ns < excess_ns THEN room_ns
                                       ELSE excess_ns END AS steady_ns,
       shader
FROM (
    SELECT *, steady_calls * (p90_ns - 3 * median_ns) / 2 AS room_ns,
           later_ns - steady_calls * median_ns AS excess_ns
    FROM (
        SELECT run_id, function, program, shader, c.clock,
               CASE c.clock WHEN 'cpu' THEN cpu_calls ELSE gpu_calls END AS calls,
               CASE c.clock WHEN 'cpu' THEN cpu_steady_calls ELSE gpu_steady_calls END AS steady_calls,
               CASE c.clock WHEN 'cpu' THEN cpu_steady_median_ns
                            ELSE gpu_steady_median_ns END AS median_ns,
               CASE c.clock WHEN 'cpu' THEN cpu_p90_ns ELSE gpu_p90_ns END AS p90_ns,
               CASE c.clock WHEN 'cpu' THEN cpu_startup_ns ELSE gpu_startup_ns END AS startup_ns,
               CASE c.clock WHEN 'cpu' THEN cpu_ns - cpu_startup_ns
                            ELSE gpu_ns - gpu_startup_ns END AS later_ns
        FROM split_call_stats
        CROSS JOIN (SELECT column1 AS clock FROM (VALUES ('cpu'), ('gpu')) AS names) AS c
    ) AS clocks
    WHERE calls > 0
) AS measured;

-- The time of each function and program, split into the phases that `explain` ranks. Where a
-- trace shows that one number is several programs, each has rows of its own.
CREATE VIEW call_phases AS
SELECT run_id,                -- in runs
       function,              -- its name
       program,               -- 0 is no program
       clock,                 -- 'cpu' or 'gpu'
       p.phase,               -- 'steady', 'start-up' for frame 0, or 'spikes' for the rest
       CASE WHEN p.phase = 'start-up' THEN calls - steady_calls
            ELSE steady_calls END AS calls,  -- how many have a time in frame 0, or for the others after it
       CASE p.phase WHEN 'steady' THEN steady_ns WHEN 'start-up' THEN startup_ns
            ELSE later_ns - steady_ns END AS cost_ns,  -- their time in that phase
       CASE WHEN p.phase = 'steady' THEN median_ns END AS median_ns,  -- the median of the steady ones; NULL in the other phases
       shader                 -- the hash of the program; NULL unless a trace is applied to the run
FROM clock_call_stats AS s
CROSS JOIN (SELECT column1 AS phase FROM (VALUES ('steady'), ('start-up'), ('spikes')) AS names) AS p
WHERE CASE WHEN p.phase = 'start-up' THEN s.calls - steady_calls ELSE steady_calls END > 0;
