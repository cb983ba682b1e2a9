-- name: of_run
SELECT metric, source, capture_id, time_ns, duration_ns, value FROM samples WHERE run_id = :run

-- name: energy
SELECT metric, value FROM measurements
WHERE run_id = :run AND metric IN ('gpu_energy_per_frame_j', 'package_energy_per_frame_j')
ORDER BY metric

-- name: pruned
SELECT pruned FROM runs WHERE id = :run
