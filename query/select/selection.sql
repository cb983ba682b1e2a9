-- name: setups
SELECT id FROM setups
WHERE (:any_device = 1 OR device IN :device) AND (:any_workload = 1 OR workload IN :workload)
  AND (:any_workload_version = 1 OR workload_version IN :workload_version)
  AND (:any_variant = 1 OR variant IN :variant) AND (:any_mode = 1 OR mode IN :mode)

-- name: builds
SELECT build_id, branch, build, position FROM builds
WHERE build_id IS NOT NULL
  AND (:any_branch = 1 OR branch IN :branch) AND (:any_build = 1 OR build IN :build)
ORDER BY branch, position NULLS FIRST, build_id

-- name: runs
SELECT * FROM (
    SELECT * FROM runs WHERE id = :run AND setup_id IN :setups AND build_id IN :builds
    UNION ALL
    SELECT * FROM runs WHERE :run = 0 AND setup_id IN :setups AND build_id IN :builds
) AS r
WHERE (:any_status = 1 OR status IN :status)
  AND (:tag_count = 0 OR :tag_count = (
    SELECT count(*) FROM tags WHERE run_id = r.id AND key || '=' || value IN :tags))
ORDER BY id

-- name: known_values
SELECT value FROM (
    SELECT CASE :key WHEN 'device' THEN device WHEN 'workload' THEN workload
                     WHEN 'workload_version' THEN workload_version WHEN 'variant' THEN variant
                     WHEN 'mode' THEN mode END AS value
    FROM setups
    UNION SELECT CASE :key WHEN 'branch' THEN branch WHEN 'build' THEN build END FROM builds
          WHERE build_id IS NOT NULL
    UNION SELECT status FROM runs WHERE :key = 'status'
    UNION SELECT value FROM tags WHERE key = :key
) AS known
WHERE value IS NOT NULL

-- name: tag_keys
SELECT DISTINCT key AS value FROM tags

-- name: id_range
SELECT (SELECT id FROM runs ORDER BY id LIMIT 1) AS first,
       (SELECT id FROM runs ORDER BY id DESC LIMIT 1) AS last
