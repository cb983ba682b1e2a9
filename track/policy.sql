-- name: rules
SELECT device, workload, metric, threshold_pct, ignored, warmup_frames, better, unit, exact
FROM policy_rules ORDER BY position

-- name: clear
DELETE FROM policy_rules

-- name: metrics
SELECT name, unit, better, basis, stated_better, exact FROM metrics

-- name: doubtful_metrics
SELECT name, unit, better, basis, exact FROM metrics
WHERE name IN :names AND basis IN ('default', 'ambiguous')
ORDER BY name

-- name: set_metric
UPDATE metrics SET unit = :unit, better = :better, basis = :basis, exact = :exact WHERE name = :name
