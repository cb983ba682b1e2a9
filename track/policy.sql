-- name: rules
SELECT device, workload, metric, threshold_pct, ignored, warmup_frames, better, unit, exact
FROM policy_rules ORDER BY position

-- name: clear
DELETE FROM policy_rules

-- name: metrics
SELECT name, unit, better, exact FROM metrics

-- name: set_metric
UPDATE metrics SET unit = :unit, better = :better, exact = :exact WHERE name = :name
