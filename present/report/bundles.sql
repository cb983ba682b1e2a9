-- name: series
-- The most telling first.
SELECT setup_id, series_id, branch, metric, unit, better, function, program, shader
FROM series_stats
WHERE setup_id IN :setups AND (:any_branch = 1 OR branch IN :branch)
ORDER BY setup_id, CASE WHEN branch = 'main' THEN 0 ELSE 1 END, branch, leads DESC,
         CASE WHEN function IS NULL THEN 0 ELSE 1 END, metric

-- name: points
SELECT setup_id, series_id, build_id, base_build_id, runs, value, mean
FROM series
WHERE setup_id IN :setups AND (:any_branch = 1 OR branch IN :branch)
ORDER BY setup_id, series_id, position

-- name: steps
SELECT c.setup_id, c.series_id, c.event_id, c.previous_build_id, c.build_id, m.unit, c.base_value,
       c.value, c.percent, c.direction, c.state, c.undone_build_id
FROM changes AS c
JOIN metrics AS m ON m.name = c.metric
WHERE c.setup_id IN :setups AND (:any_branch = 1 OR c.branch IN :branch)
ORDER BY c.setup_id, c.series_id, c.position

-- name: runs
SELECT setup_id, id, build_id, CASE WHEN excluded = 1 THEN 'excluded' ELSE status END AS status,
       captured_at, has_calls, has_work,
       (SELECT count(*) FROM trace_windows WHERE run_id = runs.id) AS has_trace
FROM runs
WHERE setup_id IN :setups AND (:any_branch = 1 OR branch IN :branch)
ORDER BY setup_id, id

-- name: measurements
SELECT r.setup_id, m.run_id, m.metric, d.unit, m.value
FROM runs AS r
JOIN measurements AS m ON m.run_id = r.id
JOIN metrics AS d ON d.name = m.metric
WHERE r.setup_id IN :setups AND (:any_branch = 1 OR r.branch IN :branch)
ORDER BY r.setup_id, m.run_id, m.metric

-- name: moves
-- The steps of each event, the one that speaks for it first.
SELECT c.event_id, c.setup_id, c.branch, c.metric, c.previous_build_id, c.build_id, m.unit,
       c.base_value, c.value, c.percent, c.direction, c.clarity, c.p_value, c.share_pct
FROM changes AS c
JOIN metrics AS m ON m.name = c.metric
WHERE (:number = 0 OR c.event_id = :number) AND (:any_setup = 1 OR c.setup_id IN :setups)
  AND (:any_branch = 1 OR c.branch IN :branch)
ORDER BY c.event_id, c.rank

-- name: replays
SELECT r.bisection_id, r.turn, r.run_id, r.build, r.place, r.percent
FROM bisection_runs AS r
JOIN bisections AS b ON b.id = r.bisection_id
WHERE (:number = 0 OR b.id = :number) AND (:any_setup = 1 OR b.setup_id IN :setups)
  AND (:any_branch = 1 OR b.branch IN :branch)
ORDER BY r.bisection_id, r.turn
