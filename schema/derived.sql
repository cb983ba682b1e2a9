-- Measurements that combine others, perhaps from different captures of a run.

-- name: forget
DELETE FROM measurement_records WHERE run_id IN :runs AND metric = 'gpu_energy_per_frame_j'

-- name: derive
INSERT INTO measurement_records (run_id, capture_id, metric, value)
SELECT power.run_id, power.capture_id, 'gpu_energy_per_frame_j', power.value / rate.value
FROM measurements AS power
JOIN measurements AS rate ON rate.run_id = power.run_id AND rate.metric = 'fps'
WHERE power.run_id IN :runs AND power.metric = 'monitor.gpu_power_w' AND rate.value > 0
RETURNING metric
