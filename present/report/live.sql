-- name: run
SELECT id, setup_id FROM runs WHERE id = :number

-- name: build
SELECT branch, build FROM builds WHERE build_id = :number

-- name: pair
SELECT s.id AS setup_id, base.build_id AS base_build_id, b.build_id,
       s.device, s.workload, s.workload_version, s.variant, s.mode, b.branch, b.build,
       base.branch AS base_branch, base.build AS base_build
FROM setups AS s
CROSS JOIN builds AS base
CROSS JOIN builds AS b
WHERE s.id = :setup AND base.build_id = :base_build AND b.build_id = :build

-- name: setup
SELECT id FROM setups WHERE id = :number

-- name: bisection
SELECT id FROM bisections WHERE id = :number

-- name: measurements_of_run
SELECT m.run_id, m.metric, d.unit, m.value
FROM measurements AS m
JOIN metrics AS d ON d.name = m.metric
WHERE m.run_id = :number
ORDER BY m.metric

-- name: measurements_of_series
-- On every branch. As one join, this would take PostgreSQL longer to plan than to run.
SELECT m.run_id, m.metric, d.unit, m.value
FROM runs AS r
JOIN measurements AS m ON m.run_id = r.id
JOIN metrics AS d ON d.name = m.metric
WHERE r.setup_id = (SELECT setup_id FROM series_stats WHERE series_id = :number)
  AND m.metric = (SELECT metric FROM series_stats WHERE series_id = :number)
ORDER BY m.run_id
