-- name: leads
SELECT base.device, base.workload, m.better, base.level, base.mean AS base_mean, now.mean
FROM builds AS base_build
CROSS JOIN builds AS b
JOIN series AS base ON base.branch = base_build.branch AND base.build_id = base_build.build_id
JOIN series AS now ON now.setup_id = base.setup_id AND now.branch = b.branch
                  AND now.metric = base.metric AND now.build_id = b.build_id
JOIN metrics AS m ON m.name = base.metric
WHERE base_build.build_id = :base_build AND b.build_id = :build AND base.leads = 1
ORDER BY base.device, base.workload

-- name: runs
-- Those of both builds on the device, in the order in which they ran.
SELECT r.setup_id, r.build_id, m.value, s.better
FROM runs AS r
JOIN series_stats AS s ON s.setup_id = r.setup_id AND s.leads = 1
 AND s.branch = (SELECT branch FROM builds WHERE build_id = :base_build)
JOIN measurements AS m ON m.run_id = r.id AND m.metric = s.metric
WHERE r.device = :device AND r.build_id IN (:base_build, :build) AND r.counted = 1 AND m.value > 0
ORDER BY r.setup_id, COALESCE(r.captured_at, r.stored_at), r.id

-- name: conditions
SELECT m.metric, avg(m.value) FILTER (WHERE r.build_id = :base_build) AS base_value,
       avg(m.value) FILTER (WHERE r.build_id = :build) AS value
FROM runs AS r
JOIN measurements AS m ON m.run_id = r.id
WHERE r.device = :device AND r.build_id IN (:base_build, :build) AND r.counted = 1
  AND m.metric LIKE 'monitor.%'
GROUP BY m.metric
ORDER BY m.metric
