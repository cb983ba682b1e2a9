-- name: twin
-- Another run with the same labels and primary capture. One that is set aside counts for nothing.
SELECT min(other.id)
FROM run_records AS r
JOIN captures AS c ON c.id = r.primary_capture_id
JOIN run_records AS other ON other.setup_id = r.setup_id AND other.build_id = r.build_id
JOIN captures AS same ON same.id = other.primary_capture_id AND same.hash = c.hash
WHERE r.id = :run AND other.id <> r.id AND r.excluded = 0 AND other.excluded = 0

-- name: captures_lacking
SELECT count(*)
FROM captures AS c
JOIN run_records AS other ON other.id = c.run_id
JOIN run_records AS r ON r.id = :run
WHERE c.run_id = :other
  AND (r.pruned > other.pruned OR c.hash NOT IN (SELECT hash FROM captures WHERE run_id = :run))

-- name: take_tags
INSERT INTO tags SELECT :run, key, value FROM tags WHERE run_id = :other
ON CONFLICT DO NOTHING

-- name: take_turns
UPDATE bisection_turns SET run_id = :run WHERE run_id = :other
