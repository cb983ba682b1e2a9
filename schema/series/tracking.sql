-- name: set_ordering
UPDATE branches SET ordering = :ordering WHERE branch = :branch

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

-- name: set_parent
UPDATE branches SET parent_branch = :parent, parent_build = :build WHERE branch = :branch

-- name: branches
SELECT branch, ordering, parent_branch, parent_build FROM branches ORDER BY branch

-- name: own_branch
SELECT ordering, parent_branch FROM branches WHERE branch = :branch

-- name: order_given
SELECT build, built_at FROM (
    SELECT position, build, CAST(NULL AS text) AS built_at FROM listed_builds WHERE branch = :branch
    UNION ALL
    SELECT NULL, build, built_at FROM build_records
    WHERE branch = :branch AND built_at IS NOT NULL AND :ordering = 'time'
) AS given
ORDER BY position NULLS LAST, build

-- name: triaged
SELECT s.device, s.workload, s.workload_version, s.variant, s.mode,
       e.branch, e.direction, e.build, e.previous_build, e.state, e.note, e.bug
FROM events AS e
JOIN setups AS s ON s.id = e.setup_id
WHERE e.state <> 'new' OR e.note IS NOT NULL OR e.bug IS NOT NULL
ORDER BY e.id

-- name: event_at
SELECT id, state, note, bug FROM events
WHERE setup_id = :setup AND branch = :branch AND direction = :direction
  AND (build = :build OR previous_build = :previous_build)
ORDER BY id

-- name: add_event
INSERT INTO events (id, setup_id, branch, direction, build, previous_build, state)
VALUES (:id, :setup, :branch, :direction, :build, :previous_build, 'new')
