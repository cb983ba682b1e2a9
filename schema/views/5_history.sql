-- Each of these starts with the setup (device, workload, workload_version, variant, mode) and the
-- branch and metric of a series. docs/statistics.md defines the figures.

CREATE VIEW series AS
SELECT s.device, s.workload, s.workload_version, s.variant, s.mode, r.branch, r.metric,
       b.build,     -- one that has a position
       b.position,  -- its place on the branch
       p.runs,      -- how many are complete and not set aside
       p.value      -- their median, in the metric's unit
FROM series_records AS r
JOIN setups AS s ON s.id = r.setup_id
JOIN series_points AS p ON p.series_id = r.id
JOIN build_records AS b ON b.id = p.build_id;

CREATE VIEW changes AS
SELECT s.device, s.workload, s.workload_version, s.variant, s.mode, r.branch, r.metric,
       b.build,                         -- the first build at the new level
       earlier.build AS previous_build,  -- the last measured build at the old one
       100 * (t.value - t.base_value) / NULLIF(abs(t.base_value), 0) AS percent,  -- of the old level
       e.direction,                     -- 'worse' or 'better'
       t.base_value,                    -- the old level, in the metric's unit
       t.value,                         -- the new level
       t.clarity,                       -- the step over the series' noise
       b.position,                      -- the place of build on the branch
       b.position - earlier.position - 1 AS builds_between,  -- those that may be to blame too
       undoing.build AS undone_by,      -- the first build that is back at the old level
       e.id AS event_id,                -- shared by the metrics that changed together
       e.state,                         -- 'new', 'investigating', 'accepted' or 'dismissed'
       e.note,                          -- the user's
       e.bug                            -- a link to a bug report
FROM steps AS t
JOIN series_records AS r ON r.id = t.series_id
JOIN setups AS s ON s.id = r.setup_id
JOIN events AS e ON e.id = t.event_id
JOIN build_records AS b ON b.id = t.build_id
JOIN build_records AS earlier ON earlier.id = t.previous_build_id
LEFT JOIN build_records AS undoing ON undoing.id = t.undone_build_id;

CREATE VIEW regressions AS
SELECT * FROM changes
WHERE direction = 'worse' AND undone_by IS NULL AND state IN ('new', 'investigating');

-- Each build against the one before it in the series, as `compare` judges them. The p-values of one
-- build are corrected together by Holm's method.
CREATE VIEW build_comparison AS
SELECT device, workload, workload_version, variant, mode, branch, metric,
       base_build,  -- the measured build before it
       build,       -- the build compared
       percent,     -- the change of the runs' geometric mean
       CASE WHEN better = 'neither' THEN NULL
            WHEN exact = 1 AND value = base_value THEN 'unchanged'
            WHEN exact = 1 OR (p_value < 0.05 AND COALESCE(abs(percent) >= threshold_pct, TRUE))
                THEN CASE WHEN (value > base_value) = (better = 'lower') THEN 'worse' ELSE 'better' END
            WHEN low_pct > -threshold_pct AND high_pct < threshold_pct THEN 'unchanged'
            ELSE 'inconclusive' END AS verdict,  -- NULL for a metric with no better direction
       low_pct,     -- the 95% interval of the change, before the correction
       high_pct,    -- its upper end
       CASE WHEN p_value > 1 THEN 1 ELSE p_value END AS p_value,  -- corrected
       base_value,  -- the base build's geometric mean, in the metric's unit
       value,       -- the build's
       base_runs,   -- how many runs count in the base build
       runs         -- and in the build
FROM (
    SELECT device, workload, workload_version, variant, mode, branch, metric, base_build, build,
           better, exact, threshold_pct, low_pct, high_pct, base_value, value, base_runs, runs,
           100 * (value - base_value) / NULLIF(abs(base_value), 0) AS percent,
           CASE WHEN own_p IS NOT NULL THEN max(scaled_p) OVER (
               PARTITION BY branch, build ORDER BY own_p NULLS LAST) END AS p_value
    FROM (
        SELECT s.device, s.workload, s.workload_version, s.variant, s.mode, b.branch, r.metric,
               base_build.build AS base_build, b.build, m.better, r.threshold_pct,
               CASE WHEN s.mode LIKE '%filtered%' THEN 0 ELSE m.exact END AS exact,
               p.low_pct, p.high_pct, base.mean AS base_value, p.mean AS value,
               base.runs AS base_runs, p.runs, p.p_value AS own_p,
               p.p_value * count(p.p_value) OVER (
                   PARTITION BY b.branch, b.build ORDER BY p.p_value DESC NULLS LAST) AS scaled_p
        FROM build_records AS b
        JOIN series_records AS r ON r.branch = b.branch AND r.ignored = 0
        JOIN series_points AS p ON p.series_id = r.id AND p.build_id = b.id
        JOIN series_points AS base ON base.series_id = r.id AND base.build_id = p.base_build_id
        JOIN build_records AS base_build ON base_build.id = p.base_build_id
        JOIN setups AS s ON s.id = r.setup_id
        JOIN metrics AS m ON m.name = r.metric
    ) AS tested
) AS corrected;

CREATE VIEW triaged_events AS
SELECT id FROM events WHERE state <> 'new' OR note IS NOT NULL OR bug IS NOT NULL;
