-- Series over builds. docs/statistics.md defines the figures.

-- The setups whose series on a branch lack their latest runs, because a writer is at work or was
-- stopped. The next write, or `framehouse fit`, fits them.
CREATE VIEW unfitted AS
SELECT s.device, s.workload, s.workload_version, s.variant, s.mode,
       u.branch,   -- whose series are out of date
       u.setup_id  -- in setups
FROM unfitted_setups AS u
JOIN setups AS s ON s.id = u.setup_id;

-- A row for each series: one metric of one setup along one branch. A function or program has a
-- series only if that has a step.
CREATE VIEW series_stats AS
SELECT s.device, s.workload, s.workload_version, s.variant, s.mode,
       r.branch,         -- the branch that it follows
       r.metric,         -- in metrics
       m.unit, m.better,
       r.function,       -- whose calls it is of; NULL for a run's total
       r.program,        -- their program; NULL for a total, or all of the function's
       r.clock,          -- 'cpu' or 'gpu'; NULL for a total
       r.phase,          -- 'steady', 'start-up' or 'spikes'; NULL for a total
       r.leads,          -- 1 if it speaks for its setup in the series of the whole device
       r.threshold_pct,  -- the least change that counts
       r.ignored,        -- 1 if the policy ignores it
       r.run_noise,      -- the deviation of the logarithms among a build's runs
       r.build_noise,    -- what whole builds add to that; NULL without enough history
       r.freedom,        -- the degrees of freedom of those two
       r.setup_id,       -- in setups
       r.id AS series_id,  -- joins series and changes; it may change with any fit
       r.shader          -- the hash of their program; NULL unless a trace gives it
FROM series_records AS r
JOIN setups AS s ON s.id = r.setup_id
JOIN metrics AS m ON m.name = r.metric;

-- A row for each build of each series. It counts the runs that are complete and not set aside.
CREATE VIEW series AS
SELECT r.device, r.workload, r.workload_version, r.variant, r.mode, r.branch, r.metric,
       b.build,         -- one that has a position
       b.position,      -- its place on the branch
       p.runs,          -- how many count
       p.value,         -- their median, in the metric's unit; for calls, without the runs' slowness
       p.mean,          -- their geometric mean; arithmetic if any is not positive
       p.deviation,     -- their standard deviation, as a share of that mean
       p.level,         -- the median of up to 12 means since the last step, to this build
       p.level_builds,  -- how many builds that covers
       r.function, r.program, r.leads, r.run_noise, r.build_noise, r.freedom, r.setup_id,
       r.series_id,
       p.build_id,      -- in builds
       p.base_build_id, -- the build before it in the series
       r.shader
FROM series_stats AS r
JOIN series_points AS p ON p.series_id = r.series_id
JOIN build_records AS b ON b.id = p.build_id;

-- Internal: the events that users have marked.
CREATE VIEW triaged_events AS
SELECT id FROM events WHERE state <> 'new' OR note IS NOT NULL OR bug IS NOT NULL;

-- A row for each step of a series.
CREATE VIEW changes AS
SELECT r.device, r.workload, r.workload_version, r.variant, r.mode, r.branch, r.metric,
       b.build,                          -- the first build at the new level
       earlier.build AS previous_build,  -- the last measured build at the old one
       100 * (t.value - t.base_value) / NULLIF(abs(t.base_value), 0) AS percent,  -- of the old level; NULL from 0
       e.direction,                      -- 'worse' or 'better'
       t.base_value,                     -- the old level, in the metric's unit
       t.value,                          -- the new level
       t.clarity,                        -- the step over the series' noise
       b.position,                       -- the place of build on the branch
       CASE WHEN earlier.branch = b.branch THEN b.position - earlier.position - 1
            ELSE 0 END AS builds_between,  -- those of its branch that may be to blame too
       undoing.build AS undone_by,       -- the first build that is back at the old level
       e.id AS event_id,                 -- shared by the steps that have one cause
       e.state,                          -- 'new', 'investigating', 'accepted' or 'dismissed'
       e.note,                           -- the user's
       e.bug,                            -- a link to a bug report
       r.function, r.program, r.clock, r.phase,
       t.share_pct,  -- for calls: the step as a share of all calls' time on that clock and phase
       t.p_value,    -- for calls: the chance of such a step at that build in noise alone
       CASE WHEN e.setup_id IS NULL THEN 'device' ELSE 'setup' END AS scope,  -- 'device' if all its workloads moved together, else 'setup'
       t.rank,                           -- 1 for the step that speaks for its event, and so on
       undoing.position AS undone_position,  -- the place of undone_by on the branch
       r.setup_id, r.series_id,
       t.build_id,                       -- in builds
       t.previous_build_id,              -- in builds
       t.undone_build_id,                -- in builds
       t.first_frame,                    -- for a change of picture: the first frame that differs
       r.shader
FROM steps AS t
JOIN series_stats AS r ON r.series_id = t.series_id
JOIN events AS e ON e.id = t.event_id
JOIN build_records AS b ON b.id = t.build_id
JOIN build_records AS earlier ON earlier.id = t.previous_build_id
LEFT JOIN build_records AS undoing ON undoing.id = t.undone_build_id;

-- The changes for the worse that are neither accepted nor dismissed. Each is an open regression
-- from its position up to its undone_position.
CREATE VIEW regression_spans AS
SELECT * FROM changes WHERE direction = 'worse' AND state IN ('new', 'investigating');

-- Those of regression_spans that are open now.
CREATE VIEW regressions AS
SELECT * FROM regression_spans WHERE undone_by IS NULL;

-- Internal: where rendering changed, and nobody has said that it is right.
CREATE VIEW doubtful_pictures AS
SELECT DISTINCT device, workload, workload_version, variant, build_id
FROM regression_spans
WHERE first_frame IS NOT NULL;

-- Each build's totals against those of the build before it in the series, as `compare` judges them.
-- The p-values of one build are corrected together.
CREATE VIEW build_comparison AS
SELECT r.device, r.workload, r.workload_version, r.variant, r.mode, b.branch, r.metric,
       base_build.build AS base_build,  -- the measured build before it
       b.build,                         -- the build compared
       100 * (p.mean - base.mean) / NULLIF(abs(base.mean), 0) AS percent,  -- the change of the mean
       CASE WHEN d.build_id IS NOT NULL AND COALESCE(c.verdict, p.verdict) = 'better' THEN 'inconclusive'
            ELSE COALESCE(c.verdict, p.verdict) END AS verdict,  -- 'worse', 'better', 'unchanged' or 'inconclusive'; NULL if no direction is better
       p.low_pct,                -- the 95% interval of the change, before the correction
       p.high_pct,               -- its upper end
       CASE WHEN p.p_value IS NOT NULL THEN COALESCE(c.p_value, 1) END AS p_value,  -- corrected
       base.mean AS base_value,  -- the base build's geometric mean, in the metric's unit
       p.mean AS value,          -- the build's geometric mean
       base.runs AS base_runs,   -- how many runs count in the base build
       p.runs,                   -- how many count in the build
       r.setup_id,
       p.base_build_id,          -- in builds
       p.build_id                -- in builds
FROM build_records AS b
JOIN series_stats AS r ON r.branch = b.branch AND r.ignored = 0 AND r.function IS NULL
JOIN series_points AS p ON p.series_id = r.series_id AND p.build_id = b.id
JOIN series_points AS base ON base.series_id = r.series_id AND base.build_id = p.base_build_id
JOIN build_records AS base_build ON base_build.id = p.base_build_id
LEFT JOIN corrected_tests AS c ON c.build_id = p.build_id AND c.series_id = p.series_id
LEFT JOIN doubtful_pictures AS d
       ON d.build_id = p.build_id AND d.device = r.device AND d.workload = r.workload
      AND d.workload_version = r.workload_version AND d.variant = r.variant;
