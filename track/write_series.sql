-- name: stored_steps
SELECT r.id, r.setup_id, r.metric, t.build_id
FROM series_records AS r
LEFT JOIN steps AS t ON t.series_id = r.id
LEFT JOIN build_records AS b ON b.id = t.build_id
WHERE r.setup_id IN :setups AND r.branch = :branch
ORDER BY r.id, b.position

-- name: forget_series
DELETE FROM series_records WHERE id IN :series

-- name: steps_of_setup
SELECT t.series_id, r.function, r.program, r.shader, r.clock, r.phase, m.unit, m.better, m.basis,
       m.exact, e.direction, t.build_id, t.previous_build_id, t.base_value, t.value, t.clarity,
       t.share_pct, t.p_value, t.undone_build_id
FROM series_records AS r
JOIN metrics AS m ON m.name = r.metric
JOIN steps AS t ON t.series_id = r.id
JOIN events AS e ON e.id = t.event_id
WHERE r.setup_id = :setup AND r.branch = :branch
ORDER BY r.metric

-- name: forget_steps
DELETE FROM steps WHERE series_id IN :series

-- name: forget_points
DELETE FROM series_points WHERE series_id IN :series

-- name: last_id
SELECT COALESCE(max(id), 0) FROM series_records
