-- name: alike
-- Those of one setup and the same ends that were asked for the same metrics, or followed the same.
SELECT b.id, b.finished_at
FROM bisections AS b
JOIN bisection_records AS r ON r.id = b.id
JOIN runs AS good ON good.id = :good_run
JOIN runs AS bad ON bad.id = :bad_run
WHERE b.setup_id = good.setup_id AND b.branch = good.branch
  AND b.good_build = good.build AND b.bad_build = bad.build
  AND (r.pattern = :pattern OR r.metric = :metric)
ORDER BY b.id

-- name: take_id
-- The next one, or :wanted if that is higher.
UPDATE id_sequences SET next_id = CASE WHEN next_id < :wanted THEN :wanted ELSE next_id END + 1
WHERE name = 'bisection'
RETURNING next_id - 1

-- name: baseless
-- Those that have no run left of an end, or of a commit that they name.
SELECT id FROM bisection_records AS b
WHERE EXISTS (
    SELECT 0 UNION SELECT b.commits UNION SELECT COALESCE(b.place, 0)
    UNION SELECT COALESCE(b.previous_place, 0) UNION SELECT COALESCE(b.second_place, 0)
    EXCEPT SELECT place FROM bisection_turns WHERE bisection_id = b.id)

-- name: delete_records
DELETE FROM bisection_records WHERE id IN :bisections

-- name: delete_turns
DELETE FROM bisection_turns WHERE bisection_id IN :bisections

-- name: all_ids
SELECT id FROM bisections ORDER BY id

-- name: record
SELECT * FROM bisection_records WHERE id = :bisection

-- name: turns
SELECT * FROM bisection_turns WHERE bisection_id = :bisection ORDER BY turn
