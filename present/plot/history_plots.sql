-- name: series
-- Those with the clearest steps first.
SELECT r.id, r.setup_id, r.branch, r.metric, m.unit, s.device, s.workload, s.workload_version,
       s.variant, s.mode
FROM series_records AS r
JOIN setups AS s ON s.id = r.setup_id
JOIN metrics AS m ON m.name = r.metric
WHERE r.setup_id IN :setups AND (:branch IS NULL OR r.branch = :branch)
ORDER BY (SELECT max(clarity) FROM steps WHERE series_id = r.id) DESC NULLS LAST,
         CASE r.metric WHEN 'cpu_cost_ns' THEN 1 WHEN 'gpu_cost_ns' THEN 2 WHEN 'fps' THEN 3 ELSE 4 END,
         s.workload, s.device, r.setup_id, r.branch, r.metric

-- name: builds
-- Each with the step that it starts, if any.
SELECT b.id, b.build, p.value, t.base_value AS old_level, t.value AS new_level, e.direction
FROM series_points AS p
JOIN build_records AS b ON b.id = p.build_id
LEFT JOIN steps AS t ON t.series_id = p.series_id AND t.build_id = p.build_id
LEFT JOIN events AS e ON e.id = t.event_id
WHERE p.series_id = :series
ORDER BY b.position

-- name: repetitions
SELECT r.build_id, m.value
FROM series_records AS s
JOIN series_points AS p ON p.series_id = s.id
JOIN build_records AS b ON b.id = p.build_id
JOIN run_records AS r ON r.setup_id = s.setup_id AND r.build_id = p.build_id
JOIN measurements AS m ON m.run_id = r.id AND m.metric = s.metric
WHERE s.id = :series AND r.status = 'complete' AND r.excluded = 0
ORDER BY b.position, r.id
