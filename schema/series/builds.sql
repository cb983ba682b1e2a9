-- name: ordering
SELECT ordering FROM branches WHERE branch = :branch

-- name: of_branch
SELECT id, build, position,
       CASE WHEN :by_time = 1 THEN COALESCE(built_at, (
           SELECT min(COALESCE(captured_at, stored_at)) FROM run_records WHERE build_id = b.id))
       END AS time
FROM build_records AS b
WHERE branch = :branch
ORDER BY id

-- name: listed
SELECT position, build FROM listed_builds WHERE branch = :branch ORDER BY position

-- name: set_position
UPDATE build_records SET position = :position WHERE id = :id
