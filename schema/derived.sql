-- Measurements that combine others, perhaps from different captures of a run.

-- name: forget
-- A table of results may give these metrics itself.
DELETE FROM measurement_records
WHERE run_id IN :runs AND metric IN ('gpu_energy_per_frame_j', 'package_energy_per_frame_j')
  AND (SELECT format FROM captures WHERE id = capture_id) <> 'results'

-- name: derive
-- Joules a frame are mean watts over frames a second.
INSERT INTO measurement_records (run_id, capture_id, metric, value)
SELECT power.run_id, power.capture_id, energy.metric, power.value / rate.value
FROM (SELECT 'monitor.gpu_power_w' AS power, 'gpu_energy_per_frame_j' AS metric
      UNION ALL
      SELECT 'monitor.package_power_w', 'package_energy_per_frame_j') AS energy
JOIN measurements AS power ON power.metric = energy.power
JOIN measurements AS rate ON rate.run_id = power.run_id AND rate.metric = 'fps'
WHERE power.run_id IN :runs AND power.value > 0 AND rate.value > 1e-9
  AND NOT EXISTS (SELECT 1 FROM measurement_records
                  WHERE run_id = power.run_id AND metric = energy.metric)
RETURNING metric
