-- name: branch
SELECT ordering, unordered, parent_branch FROM branches WHERE branch = :branch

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

-- name: mark_ordered
UPDATE branches SET unordered = 0 WHERE branch = :branch

-- name: set_ordering
INSERT INTO branches (branch, ordering, unordered) VALUES (:branch, :ordering, 1)
ON CONFLICT (branch) DO UPDATE SET ordering = excluded.ordering, unordered = 1

-- name: forget_list
DELETE FROM listed_builds WHERE branch = :branch

-- name: set_time
INSERT INTO build_records (id, branch, build, built_at)
SELECT COALESCE(max(id), 0) + 1, :branch, :build, :built_at FROM build_records WHERE TRUE
ON CONFLICT (branch, build) DO UPDATE SET built_at = excluded.built_at

-- name: branches_with_build
SELECT branch FROM builds
WHERE build = :build AND position IS NOT NULL AND branch <> :branch
  AND (:parent IS NULL OR branch = :parent)
ORDER BY CASE WHEN branch = 'main' THEN 0 ELSE 1 END, branch

-- name: set_start
INSERT INTO branches (branch, ordering, parent_branch, parent_build)
VALUES (:branch, 'version', :parent, :build)
ON CONFLICT (branch) DO UPDATE
SET parent_branch = excluded.parent_branch, parent_build = excluded.parent_build

-- name: forget_unused
DELETE FROM build_records
WHERE branch = :branch AND built_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM run_records WHERE build_id = build_records.id)
RETURNING id
