-- name: series
-- Those with the clearest steps first.
SELECT s.* FROM series_stats AS s
WHERE s.setup_id IN :setups AND (:any_branch = 1 OR s.branch IN :branch)
ORDER BY (SELECT max(clarity) FROM changes WHERE series_id = s.series_id) DESC NULLS LAST,
         s.leads DESC, s.workload, s.device, s.setup_id, s.branch, s.metric

-- name: builds
-- Each with the step that it starts, if any.
SELECT s.build_id, s.build, s.value, c.base_value AS old_level, c.value AS new_level, c.percent,
       c.direction
FROM series AS s
LEFT JOIN (SELECT * FROM changes WHERE series_id = :series) AS c ON c.build_id = s.build_id
WHERE s.series_id = :series
ORDER BY s.position

-- name: repetitions
SELECT s.build_id, m.value
FROM series AS s
JOIN runs AS r ON r.setup_id = s.setup_id AND r.build_id = s.build_id
JOIN measurements AS m ON m.run_id = r.id AND m.metric = s.metric
WHERE s.series_id = :series AND r.counted = 1
ORDER BY s.position, r.id
