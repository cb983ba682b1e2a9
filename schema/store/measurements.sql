-- name: choose
-- Where several captures of a run give a metric, that of the highest rank speaks. One that failed
-- speaks only if it is the primary one, which keeps the run out of series.
UPDATE measurement_records
SET chosen = CASE WHEN capture_id = (
        SELECT c.id
        FROM measurement_records AS m
        JOIN captures AS c ON c.id = m.capture_id
        JOIN run_records AS r ON r.id = m.run_id
        WHERE m.run_id = measurement_records.run_id AND m.metric = measurement_records.metric
          AND (c.status <> 'failed' OR c.id = r.primary_capture_id)
        ORDER BY c.rank DESC, c.hash
        LIMIT 1) THEN 1 ELSE 0 END
WHERE run_id IN :runs

-- name: forget_derived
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

-- name: known_metrics
SELECT name FROM metrics WHERE name IN :names

-- name: state_direction
-- The fit that follows lets the policy overrule it.
UPDATE metrics SET stated_better = :better, better = :better, basis = 'results'
WHERE name = :name AND (stated_better IS NULL OR stated_better <> :better)
RETURNING name

-- name: unfit_metric
INSERT INTO unfitted_setups (branch, setup_id)
SELECT branch, setup_id FROM series_records WHERE metric = :name
ON CONFLICT DO NOTHING
