-- name: tags
SELECT run_id, key AS name, value FROM tags WHERE run_id IN :runs

-- name: conditions
SELECT run_id, metric AS name, value FROM measurements
WHERE run_id IN :runs AND metric LIKE 'monitor.%'

-- name: profiled
SELECT run_id, sequence_hash AS name, mode AS value FROM captures WHERE run_id IN :runs AND calls > 0

-- name: work
SELECT run_id, 'items' AS name, work_items AS value FROM captures
WHERE run_id IN :runs AND work_items > 0
