-- name: setups
SELECT u.branch, u.setup_id, s.device, s.workload
FROM unfitted_setups AS u
JOIN setups AS s ON s.id = u.setup_id
WHERE s.mode = :mode
ORDER BY s.device, s.workload, s.workload_version, s.variant, u.branch

-- name: builds
-- `look` is the same for builds that rendered the same, and NULL if a build's runs disagree.
SELECT r.build_id, r.build, r.position, count(*) AS runs,
       CASE WHEN min(c.sequence_hash) = max(c.sequence_hash) THEN min(c.sequence_hash) END AS look
FROM runs AS r
JOIN captures AS c ON c.run_id = r.id AND c.mode = r.mode
WHERE r.setup_id = :setup AND r.branch = :branch AND r.counted = 1 AND r.position IS NOT NULL
GROUP BY r.build_id, r.build, r.position
ORDER BY r.position, r.build_id

-- name: origin
-- On a branch with a start, the build of the parent branch that its first is set against.
SELECT b.id, b.build
FROM setup_builds AS x
JOIN build_records AS b ON b.id = x.base_build_id
WHERE x.setup_id = :setup AND x.build_id = :build

-- name: stored_points
SELECT build_id, runs FROM series WHERE setup_id = :setup AND branch = :branch ORDER BY position

-- name: stored_series
SELECT id FROM series_records WHERE setup_id = :setup AND branch = :branch

-- name: branches_from
-- Those that have runs of the setup, and start from the branch after a position.
SELECT DISTINCT o.branch
FROM run_records AS r
JOIN build_origins AS o ON o.id = r.build_id
WHERE r.setup_id = :setup AND o.base_branch = :branch AND o.branch <> :branch
  AND o.base_position > :position
ORDER BY o.branch

-- name: events
SELECT id, build, picture FROM events WHERE setup_id = :setup AND branch = :branch ORDER BY id

-- name: add_event
-- What was accepted of a merge request need not be accepted again once it is merged.
INSERT INTO events (id, setup_id, branch, direction, build, previous_build, state, note, bug, picture)
SELECT :id, :setup, :branch, :direction, :build, :previous_build, COALESCE(twin.state, 'new'),
       twin.note, twin.bug, :picture
FROM (SELECT min(id) AS id FROM events
      WHERE setup_id = :setup AND picture = :picture AND state = 'accepted') AS first_twin
LEFT JOIN events AS twin ON twin.id = first_twin.id
RETURNING state

-- name: update_event
UPDATE events
SET direction = :direction, build = :build, previous_build = :previous_build, picture = :picture
WHERE id = :id
RETURNING state
