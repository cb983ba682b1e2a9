-- name: builds
SELECT b.branch, b.position, b.build, b.runs, b.built_at,
       o.ordering AS ordered_by, o.parent_branch || '/' || o.parent_build AS starts_from
FROM builds AS b
JOIN branches AS o ON o.branch = b.branch
WHERE (:any_branch = 1 OR b.branch IN :branch)
ORDER BY CASE WHEN b.branch = 'main' THEN 0 ELSE 1 END, b.branch, b.position NULLS LAST, b.build

-- name: series
SELECT * FROM series_stats
WHERE setup_id IN :setups AND (:any_branch = 1 OR branch IN :branch)
ORDER BY device, workload, workload_version, variant, mode, branch,
         CASE WHEN function IS NULL THEN 0 ELSE 1 END, metric

-- name: points
SELECT s.build, s.position, s.runs, s.value, c.percent AS step_percent, c.direction, c.event_id
FROM series AS s
LEFT JOIN (SELECT * FROM changes WHERE series_id = :series) AS c ON c.build_id = s.build_id
WHERE s.series_id = :series
ORDER BY s.position, s.build_id
