-- name: first_taken_id
SELECT min(id) FROM run_records WHERE id IN :runs

-- name: skip_ids
UPDATE id_sequences SET next_id = :next WHERE name = 'run' AND next_id < :next

-- name: forget_detail
DELETE FROM checksums WHERE run_id IN :runs AND detail = 1

-- name: delete_runs
DELETE FROM run_records WHERE id IN :runs

-- name: mark_pruned
UPDATE run_records SET pruned = 1 WHERE id IN :runs

-- name: set_excluded
UPDATE run_records SET excluded = :excluded, note = :note WHERE id IN :runs

-- name: delete_captures
DELETE FROM captures WHERE id IN :captures
