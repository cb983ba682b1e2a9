-- name: setups
SELECT id FROM setups
WHERE (:device IS NULL OR device = :device) AND (:workload IS NULL OR workload = :workload)
  AND (:workload_version IS NULL OR workload_version = :workload_version)
  AND (:variant IS NULL OR variant = :variant) AND (:mode IS NULL OR mode = :mode)

-- name: builds
SELECT id, branch, build, position FROM build_records
WHERE (:branch IS NULL OR branch = :branch) AND (:build IS NULL OR build = :build)
ORDER BY branch, position NULLS FIRST, id

-- name: runs
SELECT r.id, s.device, s.workload, s.workload_version, s.variant, s.mode, b.branch, b.build,
       r.status, r.excluded, r.captured_at, r.stored_at, r.pruned, r.note,
       r.setup_id, r.build_id, b.position
FROM (
    SELECT * FROM run_records WHERE id = :run
    UNION ALL
    SELECT * FROM run_records WHERE :run = 0 AND setup_id IN :setups AND build_id IN :builds
) AS r
JOIN setups AS s ON s.id = r.setup_id
JOIN build_records AS b ON b.id = r.build_id
WHERE (:run = 0 OR (s.id IN :setups AND b.id IN :builds))
  AND (:status IS NULL OR r.status = :status)
  AND (:tag_count = 0 OR :tag_count = (
      SELECT count(*) FROM tags WHERE run_id = r.id AND key || '=' || value IN :tags))
ORDER BY r.id

-- name: known_values
SELECT value FROM (
    SELECT CASE :key WHEN 'device' THEN device WHEN 'workload' THEN workload
                     WHEN 'workload_version' THEN workload_version WHEN 'variant' THEN variant
                     WHEN 'mode' THEN mode END AS value
    FROM setups
    UNION SELECT CASE :key WHEN 'branch' THEN branch WHEN 'build' THEN build END FROM build_records
    UNION SELECT status FROM run_records WHERE :key = 'status'
    UNION SELECT value FROM tags WHERE key = :key
) AS known
WHERE value IS NOT NULL

-- name: tag_keys
SELECT DISTINCT key AS value FROM tags

-- name: id_range
SELECT (SELECT min(id) FROM run_records) AS first, (SELECT max(id) FROM run_records) AS last
