-- name: uncorrected
-- Pruning drops the checksum of a capture's samples together with them.
SELECT c.run_id, c.id, c.mode, c.stream, k.row_count AS samples
FROM checksums AS k
JOIN captures AS c ON c.id = k.capture_id
WHERE k.run_id BETWEEN :first AND :last AND k.relation = 'sample_records'
  AND NOT EXISTS (SELECT 1 FROM sample_corrections WHERE run_id = c.run_id AND capture_id = c.id)
ORDER BY c.run_id, c.id

-- name: samples
SELECT m.name AS metric, s.name AS source, r.time_ns, r.duration_ns, r.value
FROM sample_records AS r
JOIN names AS m ON m.id = r.metric_id
JOIN names AS s ON s.id = r.source_id
WHERE r.run_id = :run AND r.capture_id = :capture
ORDER BY r.position

-- name: diagnostics
SELECT code, count, detail FROM diagnostics WHERE run_id = :run AND capture_id = :capture

-- name: forget_means
DELETE FROM measurement_records
WHERE run_id = :run AND capture_id = :capture AND metric LIKE 'monitor.%'

-- name: forget_diagnostics
DELETE FROM diagnostics WHERE run_id = :run AND capture_id = :capture

-- name: forget_their_checksum
DELETE FROM checksums WHERE run_id = :run AND capture_id = :capture AND relation = 'diagnostics'
