-- name: changes
SELECT c.event_id AS id, c.device, c.workload, c.workload_version, c.variant, c.mode, c.branch,
       c.previous_build, c.build, c.position, c.builds_between, c.metric, m.unit, c.base_value,
       c.value, c.percent, c.direction, c.state, c.undone_by, c.note, c.bug
FROM changes AS c
JOIN metrics AS m ON m.name = c.metric
WHERE (:all = 1 OR (c.direction = 'worse' AND c.undone_by IS NULL AND c.state IN ('new', 'investigating')))
  AND (:device IS NULL OR c.device = :device) AND (:workload IS NULL OR c.workload = :workload)
  AND (:workload_version IS NULL OR c.workload_version = :workload_version)
  AND (:variant IS NULL OR c.variant = :variant) AND (:mode IS NULL OR c.mode = :mode)
  AND (:branch IS NULL OR c.branch = :branch)
ORDER BY c.event_id, CASE WHEN c.undone_by IS NULL THEN 0 ELSE 1 END, c.clarity DESC, c.metric

-- name: between
SELECT build FROM builds
WHERE branch = :branch AND position >= :position - :count AND position < :position
ORDER BY position
