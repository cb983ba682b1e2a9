-- The traces whose shaders are stored: one for a version of a workload.
CREATE VIEW traces AS
SELECT id,                -- it may change when the trace is stored again
       workload,          -- as in runs
       workload_version,  -- as in runs
       name,              -- the file's path when it was ingested
       draws              -- how many draws and dispatches it has; 0 for a dump of only the programs
FROM trace_records;

-- What a program's number stands for, from one call of a trace until its next row. Besides links,
-- there are rows where another context's program of that number, or a pipeline, comes into use.
CREATE VIEW program_bindings AS
SELECT t.workload, t.workload_version,  -- as in runs
       b.program,       -- its number in calls; 0 for a pipeline of separable programs
       b.from_call_no,  -- the first call for which it holds
       b.hash,          -- of its shaders' sources; NULL for no program
       b.is_link        -- 1 if that call links it
FROM binding_records AS b
JOIN trace_records AS t ON t.id = b.trace_id;

-- A row for each link of a program in a trace.
CREATE VIEW programs AS
SELECT workload, workload_version,    -- as in runs
       program,                       -- its number in calls
       from_call_no AS link_call_no,  -- the call that links it
       hash                           -- of its shaders' sources; other relations give it as shader
FROM program_bindings
WHERE is_link = 1;

-- The arguments of each draw, dispatch and link of a trace.
CREATE VIEW call_arguments AS
SELECT t.workload, t.workload_version,  -- as in runs
       c.call_no,   -- as in calls
       c.function,  -- as in calls
       c.arguments  -- as apitrace prints them, cut after 500 bytes
FROM trace_calls AS c
JOIN trace_records AS t ON t.id = c.trace_id;

-- The runs that were checked against their workload's trace.
CREATE VIEW traced_runs AS
SELECT run_id,  -- in runs
       problem  -- why the trace does not match its calls; NULL if it does, and is applied
FROM trace_matches;

-- The calls of each run that a trace is applied to, with each shader under one number apart.
CREATE VIEW shader_call_stats AS
SELECT run_id,                            -- in runs
       NULLIF(function, '') AS function,  -- NULL for all the calls that were made with the shader
       program,                           -- its number; 0 is no program, or a pipeline
       NULLIF(shader, '') AS shader,      -- a hash in program_bindings; NULL for none
       NULLIF(first_frame, -1) AS first_frame,  -- the first in which any call was made with the shader
       NULLIF(last_frame, -1) AS last_frame,    -- the last of those
       calls, pixels, cpu_calls, cpu_ns,  -- as in grouped_call_stats
       CAST(cpu_ns AS double precision) / NULLIF(cpu_calls, 0) AS cpu_mean_ns,  -- as in grouped_call_stats
       cpu_stddev_ns, cpu_min_ns, cpu_median_ns, cpu_p90_ns, cpu_p99_ns, cpu_max_ns,  -- as in grouped_call_stats
       gpu_calls, gpu_ns,                 -- as in grouped_call_stats
       CAST(gpu_ns AS double precision) / NULLIF(gpu_calls, 0) AS gpu_mean_ns,  -- as in grouped_call_stats
       gpu_stddev_ns, gpu_min_ns, gpu_median_ns, gpu_p90_ns, gpu_p99_ns, gpu_max_ns  -- as in grouped_call_stats
FROM shader_summaries;

-- What a compiler says of each shader, from shader-db or Fossilize.
CREATE VIEW shader_stats AS
SELECT run_id,  -- in runs
       shader,  -- its file, its pipeline's hash, or a hash in program_bindings
       stage,   -- as the compiler names it, with any SIMD width
       metric,  -- instructions, cycles, spills, fills, sgprs, vgprs, code_size_bytes, or the compiler's own name
       value,   -- a count, or bytes
       origin   -- Fossilize's database, or the folder of a file that is named after a hash; else NULL
FROM (
    SELECT n.run_id, r.shader, r.stage, n.metric, NULLIF(r.origin, '') AS origin,
           CASE n.slot % 8 WHEN 0 THEN value1 WHEN 1 THEN value2 WHEN 2 THEN value3 WHEN 3 THEN value4
                           WHEN 4 THEN value5 WHEN 5 THEN value6 WHEN 6 THEN value7 ELSE value8 END AS value
    FROM statistic_names AS n
    CROSS JOIN statistic_rows AS r
    WHERE r.run_id = n.run_id AND r.capture_id = n.capture_id AND r.part = n.slot / 8
) AS slots
WHERE value IS NOT NULL;
