-- name: delete_tags
DELETE FROM tags WHERE run_id IN :runs

-- name: delete_captures
DELETE FROM captures WHERE run_id IN :runs

-- name: delete_runs
DELETE FROM run_records WHERE id IN :runs

-- name: mark_pruned
UPDATE run_records SET pruned = 1 WHERE id IN :runs

-- name: set_excluded
UPDATE run_records SET excluded = :excluded, note = :note WHERE id IN :runs
