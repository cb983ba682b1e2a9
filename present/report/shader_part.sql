-- The steps that a shader is blamed for, newest first.
SELECT event_id, device, workload, metric, build, percent, direction, state
FROM changes
WHERE shader = :hash AND (:any_device = 1 OR device IN :device)
  AND (:any_workload = 1 OR workload IN :workload)
ORDER BY position DESC, event_id, rank
