-- name: setups
SELECT id, device, workload, workload_version, variant, mode FROM setups WHERE id IN :setups
ORDER BY workload, device, workload_version, variant, mode

-- name: builds
SELECT id, branch, build FROM build_records
WHERE id IN (SELECT build_id FROM run_records WHERE setup_id IN :setups)
ORDER BY id

-- name: metrics
SELECT name, unit, better FROM metrics
WHERE name IN (SELECT metric FROM measurements WHERE run_id IN :runs)
ORDER BY name

-- name: runs
-- Newest first.
SELECT r.id, r.setup_id, r.build_id,
       CASE WHEN r.excluded = 1 THEN 'excluded' ELSE r.status END AS status, r.captured_at,
       (SELECT count(*) FROM trace_window_records WHERE run_id = r.id AND r.pruned = 0) AS traces
FROM run_records AS r
JOIN build_records AS b ON b.id = r.build_id
WHERE r.setup_id IN :setups AND (:branch IS NULL OR b.branch = :branch)
ORDER BY b.position DESC NULLS FIRST, r.id DESC

-- name: measurements
SELECT run_id, metric, value FROM measurements WHERE run_id IN :runs ORDER BY run_id, metric

-- name: pairs
-- The builds to compare, each with the one before it: across open regressions, then those that are
-- selected, then across other steps, then the rest; newest first among each.
SELECT p.setup_id, p.base_build_id, p.build_id,
       s.device, s.workload, s.workload_version, s.variant, s.mode, b.branch, b.build,
       base.branch AS base_branch, base.build AS base_build,
       CASE WHEN p.urgency = 0 OR p.build_id NOT IN (SELECT id FROM build_records WHERE build = :build)
            THEN p.urgency ELSE 1 END AS urgency
FROM (
    SELECT setup_id, base_build_id, build_id, min(urgency) AS urgency
    FROM (
        SELECT r.setup_id, r.branch, t.previous_build_id AS base_build_id, t.build_id,
               CASE WHEN e.direction = 'worse' AND t.undone_build_id IS NULL
                         AND e.state IN ('new', 'investigating') THEN 0 ELSE 2 END AS urgency
        FROM series_records AS r
        JOIN steps AS t ON t.series_id = r.id
        JOIN events AS e ON e.id = t.event_id
        UNION ALL
        SELECT r.setup_id, r.branch, p.base_build_id, p.build_id, 3
        FROM series_records AS r
        JOIN series_points AS p ON p.series_id = r.id AND p.base_build_id IS NOT NULL
    ) AS wanted
    WHERE setup_id IN :setups AND (:branch IS NULL OR branch = :branch)
    GROUP BY setup_id, base_build_id, build_id
) AS p
JOIN setups AS s ON s.id = p.setup_id
JOIN build_records AS b ON b.id = p.build_id
JOIN build_records AS base ON base.id = p.base_build_id
ORDER BY urgency, b.position DESC, p.setup_id, p.build_id, p.base_build_id

-- name: run_contents
-- Which questions are worth asking, since most runs of a large warehouse are plain results.
SELECT sum(calls) AS calls, sum(frames) AS frames,
       (SELECT count(*) FROM trace_windows WHERE run_id = :run) AS traces,
       CASE WHEN EXISTS (SELECT 1 FROM sample_records WHERE run_id = :run) THEN 1 ELSE 0 END
           AS samples
FROM captures WHERE run_id = :run

-- name: build_contents
SELECT sum(c.frames) AS frames, count(w.run_id) AS traces, max(c.has_startup) AS has_startup
FROM run_records AS r
JOIN captures AS c ON c.run_id = r.id
LEFT JOIN trace_window_records AS w ON w.run_id = r.id AND w.capture_id = c.id
WHERE r.setup_id = :setup AND r.build_id = :build

-- name: window
-- Before it, the trace shows signs of loss.
SELECT max(start_ns) AS start_ns FROM trace_windows WHERE run_id = :run AND skipped_ns > 0

-- name: facts
SELECT 'capture' AS kind, format AS name, name || COALESCE(' (' || problem || ')', '') AS detail
FROM captures WHERE run_id = :run
UNION ALL
SELECT 'diagnostic', code, detail FROM diagnostics WHERE run_id = :run
UNION ALL
SELECT 'tag', key, value FROM tags WHERE run_id = :run
ORDER BY kind, name, detail

-- name: engines
SELECT engine, requests, busy_pct, runnable_pct, queued_pct, wait_pct, batch_ns, queue_latency_ns,
       latency_p99_ns, preemptions
FROM engine_stats WHERE run_id = :run ORDER BY engine

-- name: frequencies
SELECT metric, source, time_ns, value
FROM samples
WHERE run_id = :run AND metric IN ('gpu_freq_mhz', 'gpu_freq_requested_mhz')
  AND time_ns IS NOT NULL
ORDER BY metric, source, time_ns

-- name: points
SELECT r.setup_id, r.branch, r.metric, p.build_id, p.base_build_id, p.runs, p.value
FROM series_records AS r
JOIN series_points AS p ON p.series_id = r.id
JOIN build_records AS b ON b.id = p.build_id
WHERE r.setup_id IN :setups AND (:branch IS NULL OR r.branch = :branch)
ORDER BY r.setup_id, r.branch, r.metric, b.position

-- name: steps
SELECT r.setup_id, r.branch, r.metric, t.previous_build_id, t.build_id, t.base_value, t.value,
       100 * (t.value - t.base_value) / NULLIF(abs(t.base_value), 0) AS percent,
       e.direction, e.id AS event_id, e.state, t.undone_build_id
FROM series_records AS r
JOIN steps AS t ON t.series_id = r.id
JOIN events AS e ON e.id = t.event_id
JOIN build_records AS b ON b.id = t.build_id
WHERE r.setup_id IN :setups AND (:branch IS NULL OR r.branch = :branch)
ORDER BY r.setup_id, r.branch, r.metric, b.position
