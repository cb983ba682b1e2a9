-- Views are made in the order of their files' names, after any migration.

CREATE VIEW runs AS
SELECT r.id,                -- the number by which commands name it; never used again
       s.device,            -- a machine, or machine/guest
       s.workload,          -- a trace, game or benchmark
       s.workload_version,  -- changes when a trace is recorded again
       s.variant,           -- the user's label for other settings
       s.mode,              -- how it was measured
       b.branch,            -- where its build belongs
       b.build,             -- what was tested
       r.status,            -- 'complete', 'incomplete' or 'failed'
       r.excluded,          -- 1 if the user set it aside
       r.captured_at,       -- when it ran (UTC), if anything said
       r.stored_at,         -- when it was first ingested (UTC)
       r.pruned,            -- 1 if its detail was dropped
       r.note,              -- why it was set aside
       CASE WHEN r.status = 'complete' AND r.excluded = 0 THEN 1 ELSE 0 END AS counted,  -- 1 if series and comparisons count it
       CASE WHEN s.mode = 'result' THEN 0
            ELSE (SELECT CASE WHEN calls > 0 THEN 1 ELSE 0 END FROM captures
                  WHERE id = r.primary_capture_id) END AS has_calls,  -- 1 for a replay's profile, pruned or not
       b.position,          -- its build's place on the branch
       r.setup_id,          -- in setups
       r.build_id,          -- in builds
       CASE WHEN s.mode = 'result' THEN 0
            ELSE (SELECT CASE WHEN work_items > 0 THEN 1 ELSE 0 END FROM captures
                  WHERE id = r.primary_capture_id) END AS has_work  -- 1 if it has GPU work items, pruned or not
FROM run_records AS r
JOIN setups AS s ON s.id = r.setup_id
JOIN build_records AS b ON b.id = r.build_id;

-- The builds that have runs, a time, or a place in a list.
CREATE VIEW builds AS
SELECT branch,    -- where it belongs
       build,     -- its name
       position,  -- from 1, oldest first; NULL keeps it out of every series
       (SELECT count(*) FROM run_records WHERE build_id = b.build_id) AS runs,  -- how many it has
       built_at,  -- when it was built (UTC), if the user said
       build_id   -- what other relations refer to; NULL if it is only listed
FROM (
    SELECT branch, build, position, built_at, id AS build_id FROM build_records
    UNION ALL
    SELECT branch, build, position, NULL, NULL
    FROM listed_builds AS l
    WHERE NOT EXISTS (SELECT 1 FROM build_records WHERE branch = l.branch AND position = l.position)
) AS b;

CREATE VIEW measurements AS
SELECT run_id,     -- in runs
       metric,     -- in metrics
       value,      -- in the metric's unit
       capture_id  -- the capture of highest rank that gives it
FROM measurement_records
WHERE chosen = 1;

-- The frames that speak for a run: the measured stream of its best capture that has any.
CREATE VIEW measured_frames AS
SELECT f.run_id, f.capture_id, f.stream, f.frame, f.partial, f.impossible, f.start_ns,
       f.duration_ns, f.cpu_ns, f.gpu_ns, f.calls, f.draws, f.pixels,  -- as in frames
       CASE WHEN f.frame = 0 THEN c.has_startup ELSE 0 END AS startup  -- 1 for a loading frame
FROM captures AS c
JOIN frames AS f ON f.run_id = c.run_id AND f.capture_id = c.id AND f.stream = c.stream
WHERE NOT EXISTS (
    SELECT 1 FROM captures AS better
    WHERE better.run_id = c.run_id AND better.frames > 0
      AND (better.rank > c.rank OR (better.rank = c.rank AND better.hash < c.hash)));

CREATE VIEW counters AS
SELECT r.run_id,          -- in runs
       r.frame,           -- as in frames
       r.call_no,         -- NULL for a whole frame's reading
       n.name AS metric,  -- as glretrace names it
       r.value,           -- in the counter's own unit
       r.capture_id       -- in captures
FROM counter_records AS r
JOIN captures AS c ON c.id = r.capture_id
JOIN names AS n ON n.id = r.metric_id;

-- What monitors read, without impossible values. No sample spans a gap in its log.
CREATE VIEW samples AS
SELECT r.run_id,          -- in runs
       m.name AS metric,  -- ends in its unit
       s.name AS source,  -- the engine, tile, GPU or process; '' for the device
       COALESCE(k.time_ns, r.time_ns) + c.clock_offset_ns AS time_ns,  -- the start of its interval, on the run's clock
       COALESCE(k.duration_ns, r.duration_ns) AS duration_ns,  -- how long the value held
       r.value,           -- in the metric's unit
       r.capture_id       -- in captures
FROM sample_records AS r
JOIN captures AS c ON c.id = r.capture_id
JOIN names AS m ON m.id = r.metric_id
JOIN names AS s ON s.id = r.source_id
LEFT JOIN sample_corrections AS k
    ON k.run_id = r.run_id AND k.capture_id = r.capture_id AND k.sample = r.position
WHERE COALESCE(k.impossible, 0) = 0;

-- The readings that samples leaves out, as they were captured.
CREATE VIEW impossible_samples AS
SELECT r.run_id,          -- in runs
       m.name AS metric,  -- as in samples
       s.name AS source,  -- as in samples
       k.time_ns + c.clock_offset_ns AS time_ns,  -- as in samples
       k.duration_ns,     -- as in samples
       r.value,           -- outside the range of its metric
       r.capture_id       -- in captures
FROM sample_corrections AS k
JOIN sample_records AS r
    ON r.run_id = k.run_id AND r.capture_id = k.capture_id AND r.position = k.sample
JOIN captures AS c ON c.id = r.capture_id
JOIN names AS m ON m.id = r.metric_id
JOIN names AS s ON s.id = r.source_id
WHERE k.impossible = 1;

-- What each capture measured, even where another capture of its run gives the same metric.
CREATE VIEW capture_measurements AS
SELECT run_id, capture_id, metric, value FROM measurement_records;
