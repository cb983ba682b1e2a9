-- name: builds
SELECT b.branch, b.position, b.build, b.runs, b.built_at,
       o.ordering AS ordered_by, o.parent_branch || '/' || o.parent_build AS starts_from
FROM builds AS b
JOIN branches AS o ON o.branch = b.branch
WHERE (:branch IS NULL OR b.branch = :branch)
ORDER BY CASE WHEN b.branch = 'main' THEN 0 ELSE 1 END, b.branch, b.position NULLS LAST, b.build

-- name: series
SELECT r.id, s.device, s.workload, s.workload_version, s.variant, s.mode, r.branch, r.metric, m.unit
FROM series_records AS r
JOIN setups AS s ON s.id = r.setup_id
JOIN metrics AS m ON m.name = r.metric
WHERE r.setup_id IN :setups AND (:branch IS NULL OR r.branch = :branch)
ORDER BY s.device, s.workload, s.workload_version, s.variant, s.mode, r.branch, r.metric

-- name: points
SELECT b.build, b.position, p.runs, p.value,
       100 * (t.value - t.base_value) / NULLIF(abs(t.base_value), 0) AS step_percent,
       e.direction, e.id AS event_id
FROM series_points AS p
JOIN build_records AS b ON b.id = p.build_id
LEFT JOIN steps AS t ON t.series_id = p.series_id AND t.build_id = p.build_id
LEFT JOIN events AS e ON e.id = t.event_id
WHERE p.series_id = :series
ORDER BY b.position, b.id
