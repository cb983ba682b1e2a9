SELECT c.sequence_hash, c.mode, c.status, r.pruned
FROM captures AS c
JOIN runs AS r ON r.id = c.run_id
WHERE c.run_id = :run AND c.calls > 0
