-- name: setups_of_branch
SELECT DISTINCT r.setup_id FROM run_records AS r
JOIN build_records AS b ON b.id = r.build_id
WHERE b.branch = :branch
UNION
SELECT setup_id FROM series_records WHERE branch = :branch
ORDER BY 1

-- name: setups
SELECT id, device, workload, mode FROM setups WHERE id IN :setups ORDER BY id

-- name: placed_builds
SELECT id, build FROM build_records
WHERE branch = :branch AND position IS NOT NULL
ORDER BY position, id

-- name: metrics
SELECT name, unit, better, exact FROM metrics

-- name: values
SELECT r.setup_id, r.build_id, m.metric, m.value
FROM run_records AS r
CROSS JOIN measurement_records AS m
WHERE r.setup_id IN :setups AND r.status = 'complete' AND r.excluded = 0
  AND m.run_id = r.id AND m.chosen = 1

-- name: series_ids
SELECT id FROM series_records WHERE setup_id IN :setups AND branch = :branch

-- name: last_series_id
SELECT COALESCE(max(id), 0) FROM series_records

-- name: forget_steps
DELETE FROM steps WHERE series_id IN :series

-- name: forget_points
DELETE FROM series_points WHERE series_id IN :series

-- name: forget_series
DELETE FROM series_records WHERE id IN :series
