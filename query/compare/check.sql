-- name: start_of_branch
SELECT parent_branch, parent_build, position FROM (
    SELECT parent_branch, parent_build, COALESCE(
        (SELECT position FROM build_records WHERE branch = o.parent_branch AND build = o.parent_build),
        (SELECT position FROM listed_builds WHERE branch = o.parent_branch AND build = o.parent_build)
    ) AS position
    FROM branches AS o
    WHERE o.branch = :branch
) AS start
WHERE parent_branch IS NOT NULL

-- name: levels
SELECT r.setup_id, r.metric, m.unit, m.better, m.exact, r.run_noise, r.build_noise, r.freedom,
       p.runs, p.mean, p.deviation, p.level, p.level_builds
FROM series_records AS r
JOIN series_points AS p ON p.series_id = r.id AND p.build_id = :build
JOIN metrics AS m ON m.name = r.metric
WHERE r.setup_id IN :setups AND r.branch = :branch
ORDER BY r.setup_id, r.metric
