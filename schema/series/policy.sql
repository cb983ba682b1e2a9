-- name: rules
SELECT device, workload, metric, threshold_pct, ignored, warmup_frames, better, unit, exact
FROM policy_rules ORDER BY position

-- name: clear
DELETE FROM policy_rules

-- name: metrics
SELECT name FROM metrics

-- name: forget_metrics
DELETE FROM metrics
