-- No row if the run has no calls, or was pruned.
SELECT s.capture_id, s.row_count, s.checksum, c.unmeasured
FROM checksums AS s
JOIN captures AS c ON c.id = s.capture_id
WHERE s.run_id = :run AND s.relation = 'calls'
