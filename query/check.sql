-- name: start_of_branch
SELECT o.parent_branch, o.parent_build, b.position
FROM branches AS o
JOIN builds AS b ON b.branch = o.parent_branch AND b.build = o.parent_build
WHERE o.branch = :branch

-- name: levels
SELECT r.setup_id, r.metric, m.unit, m.better, m.exact, r.run_noise, r.build_noise, r.freedom,
       p.runs, p.mean, p.deviation, p.level, p.level_builds
FROM series_records AS r
JOIN series_points AS p ON p.series_id = r.id AND p.build_id = :build
JOIN metrics AS m ON m.name = r.metric
WHERE r.setup_id IN :setups AND r.branch = :branch
ORDER BY r.setup_id, r.metric
