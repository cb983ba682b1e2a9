-- name: forget_series
DELETE FROM series_records WHERE setup_id IN :setups AND branch = :branch RETURNING id

-- name: forget_steps
DELETE FROM steps WHERE series_id IN :series

-- name: forget_points
DELETE FROM series_points WHERE series_id IN :series

-- name: last_id
SELECT COALESCE(max(id), 0) FROM series_records
