-- name: status
-- A workload that has never run to its end has nothing to fall short of.
SELECT s.setup_id, s.device, s.workload, s.workload_version, s.variant, s.mode, s.branch, s.build,
       s.build_id, s.state, s.expected, s.device_away, s.base_build_id
FROM setup_status AS s
WHERE s.build_id = :build AND s.setup_id IN :setups
  AND (s.state <> 'failed' OR s.expected = 1 OR EXISTS (
    SELECT 1 FROM runs WHERE device = s.device AND workload = s.workload AND counted = 1))
ORDER BY s.device, s.workload, s.expected DESC, s.setup_id

-- name: start_of_branch
SELECT parent_branch, parent_build FROM branches WHERE branch = :branch AND parent_branch IS NOT NULL

-- name: runs
SELECT * FROM runs WHERE build_id IN :builds AND setup_id IN :setups AND counted = 1 ORDER BY id

-- name: levels
SELECT s.setup_id, s.metric, m.unit, m.better, m.basis, m.exact, s.leads, s.run_noise,
       s.build_noise, s.freedom, s.runs, s.mean, s.deviation, s.level, s.level_builds
FROM series AS s
JOIN metrics AS m ON m.name = s.metric
WHERE s.setup_id IN :setups AND s.branch = :branch AND s.build_id = :build AND s.function IS NULL
  AND s.metric <> :pictures
ORDER BY s.setup_id, s.metric
