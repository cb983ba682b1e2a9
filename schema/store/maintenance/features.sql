-- name: lacking
SELECT c.run_id, c.id, c.span_ns
FROM captures AS c
JOIN run_records AS r ON r.id = c.run_id
WHERE c.run_id BETWEEN :first AND :last AND c.calls > 0 AND r.pruned = 0
  AND NOT EXISTS (SELECT 1 FROM checksums
                  WHERE run_id = c.run_id AND relation IN ('call_features', 'stalls'))
ORDER BY c.run_id
