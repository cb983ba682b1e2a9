-- name: all_ids
SELECT id FROM run_records ORDER BY id

-- name: weights
-- In rows. What is larger waits in a temporary file, of which only so many should be open.
SELECT run_id, sum(CASE WHEN relation = 'calls' THEN 10000
                        WHEN detail = 1 OR row_count > 1000 THEN 1000
                        ELSE row_count END) AS weight
FROM checksums
WHERE run_id IN :runs
GROUP BY run_id
ORDER BY run_id

-- name: runs
-- The outer joins show a run whose other rows are lost.
SELECT r.id, s.device, s.workload, s.workload_version, s.variant, b.branch, b.build,
       r.excluded, r.pruned, r.note, r.captured_at, r.stored_at, r.primary_capture_id
FROM run_records AS r
LEFT JOIN setups AS s ON s.id = r.setup_id
LEFT JOIN build_records AS b ON b.id = r.build_id
WHERE r.id IN :runs
ORDER BY r.id

-- name: captures
SELECT id, run_id, format, name, hash, status, problem, mode, rank, clock_offset_ns, span_ns,
       stream, has_startup, frames, calls, sequence_hash, unmeasured, file_bytes, head_hash,
       work_items
FROM captures
WHERE run_id IN :runs
ORDER BY id

-- name: tags
SELECT run_id, key, value FROM tags WHERE run_id IN :runs

-- name: checksums
SELECT capture_id, relation, row_count, checksum, detail FROM checksums WHERE run_id IN :runs

-- name: names
SELECT id, name FROM names

-- name: lost_runs
SELECT DISTINCT run_id FROM captures AS c
WHERE NOT EXISTS (SELECT 1 FROM run_records WHERE id = c.run_id)
ORDER BY run_id
