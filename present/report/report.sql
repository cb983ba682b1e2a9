-- name: setups
SELECT id, device, workload, workload_version, variant, mode FROM setups WHERE id IN :setups
ORDER BY workload, device, workload_version, variant, mode

-- name: builds
SELECT DISTINCT build_id AS id, branch, build FROM runs WHERE setup_id IN :setups ORDER BY id

-- name: metrics
SELECT name, unit, better FROM metrics
WHERE name IN (SELECT metric FROM measurements WHERE run_id IN :runs)
   OR name IN (SELECT metric FROM series_stats WHERE setup_id IN :setups)
ORDER BY name

-- name: runs
-- Newest first.
SELECT r.id, r.setup_id, r.build_id,
       CASE WHEN r.excluded = 1 THEN 'excluded' ELSE r.status END AS status, r.captured_at,
       (SELECT count(*) FROM trace_windows WHERE run_id = r.id AND r.pruned = 0)
           + CASE WHEN r.pruned = 0 THEN r.has_work ELSE 0 END AS traces  -- whether it has a timeline
FROM runs AS r
WHERE r.setup_id IN :setups AND (:any_branch = 1 OR r.branch IN :branch)
ORDER BY r.position DESC NULLS FIRST, r.id DESC

-- name: measurements
SELECT run_id, metric, value FROM measurements WHERE run_id IN :runs ORDER BY run_id, metric

-- name: pairs
-- The builds to compare, each with the one before it: across open regressions, then those that are
-- selected, then across other steps, then the rest; newest first among each.
SELECT p.setup_id, p.base_build_id, p.build_id,
       s.device, s.workload, s.workload_version, s.variant, s.mode, p.branch, p.build, p.base_build,
       CASE WHEN min(p.urgency) > 0 AND p.build IN :build THEN 1 ELSE min(p.urgency) END AS urgency
FROM (
    SELECT setup_id, branch, previous_build_id AS base_build_id, build_id,
           previous_build AS base_build, build, 0 AS urgency
    FROM regressions WHERE setup_id IN :setups
    UNION ALL
    SELECT setup_id, branch, previous_build_id, build_id, previous_build, build, 2
    FROM changes WHERE setup_id IN :setups
    UNION ALL
    SELECT setup_id, branch, base_build_id, build_id, base_build, build, 3
    FROM build_comparison WHERE setup_id IN :setups
) AS p
JOIN setups AS s ON s.id = p.setup_id
JOIN builds AS b ON b.build_id = p.build_id
WHERE (:any_branch = 1 OR p.branch IN :branch)
GROUP BY p.setup_id, p.base_build_id, p.build_id, s.device, s.workload, s.workload_version,
         s.variant, s.mode, p.branch, p.build, p.base_build, b.position
ORDER BY urgency, b.position DESC, p.setup_id, p.build_id, p.base_build_id

-- name: run_contents
-- Which questions are worth asking. A run that is only results has no row.
SELECT c.run_id, sum(c.calls) AS calls, sum(c.frames) AS frames,
       sum(c.work_items) AS work_items,
       (SELECT count(*) FROM trace_windows WHERE run_id = c.run_id) AS traces
FROM captures AS c
WHERE c.run_id IN :runs AND c.format <> 'results'
GROUP BY c.run_id

-- name: build_contents
SELECT r.setup_id, r.build_id, sum(c.frames) AS frames, count(w.run_id) AS traces,
       max(c.has_startup) AS has_startup, sum(c.work_items) AS work_items
FROM runs AS r
JOIN captures AS c ON c.run_id = r.id
LEFT JOIN trace_windows AS w ON w.run_id = r.id AND w.capture_id = c.id
WHERE r.setup_id IN :setups AND r.build_id IN :builds AND c.format <> 'results'
GROUP BY r.setup_id, r.build_id

-- name: window
-- Before it, the trace shows signs of loss.
SELECT max(start_ns) AS start_ns FROM trace_windows WHERE run_id = :run AND skipped_ns > 0

-- name: facts
SELECT run_id, 'capture' AS kind, format AS name,
       name || COALESCE(' (' || problem || ')', '') AS detail
FROM captures WHERE run_id IN :runs
UNION ALL
SELECT run_id, 'diagnostic', code, detail FROM diagnostics WHERE run_id IN :runs
UNION ALL
SELECT run_id, 'tag', key, value FROM tags WHERE run_id IN :runs
ORDER BY run_id, kind, name, detail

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
SELECT setup_id, branch, metric, build_id, base_build_id, runs, value
FROM series
WHERE setup_id IN :setups AND (:any_branch = 1 OR branch IN :branch)
ORDER BY setup_id, branch, metric, position

-- name: steps
SELECT setup_id, branch, metric, previous_build_id, build_id, base_value, value, percent, direction,
       event_id, state, undone_build_id, rank
FROM changes
WHERE setup_id IN :setups AND (:any_branch = 1 OR branch IN :branch)
ORDER BY setup_id, branch, metric, position

-- name: first_work
SELECT start_ns FROM work_items WHERE run_id = :run AND position = 0
