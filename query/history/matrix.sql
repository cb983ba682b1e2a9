-- name: cells
SELECT s.device, s.workload,
       count(*) FILTER (WHERE r.build_id = :build AND r.status = 'complete') AS runs,
       count(*) FILTER (WHERE r.build_id = :build AND r.status <> 'complete') AS failed_runs
FROM run_records AS r
JOIN setups AS s ON s.id = r.setup_id
WHERE r.build_id IN :builds AND r.setup_id IN :setups AND r.excluded = 0
GROUP BY s.device, s.workload
ORDER BY s.workload, s.device

-- name: regressions
-- Those that were open at the build, whatever has happened since.
SELECT c.device, c.workload, c.event_id, c.metric, c.percent
FROM changes AS c
LEFT JOIN build_records AS undoing ON undoing.branch = c.branch AND undoing.build = c.undone_by
WHERE c.branch = :branch AND c.direction = 'worse' AND c.state IN ('new', 'investigating')
  AND c.position <= :position AND (undoing.position IS NULL OR undoing.position > :position)
ORDER BY c.clarity, c.metric
