-- name: of_setups
SELECT id, setup_id, direction, build, previous_build FROM events
WHERE setup_id IN :setups AND branch = :branch
ORDER BY CASE WHEN state = 'new' AND note IS NULL AND bug IS NULL THEN 1 ELSE 0 END, id

-- name: move
UPDATE events SET build = :build, previous_build = :previous_build WHERE id = :id

-- name: follow
-- Events go with their runs, once all of those have gone.
UPDATE events SET setup_id = :to_setup, branch = :to_branch
WHERE setup_id = :setup AND branch = :branch AND NOT EXISTS (
    SELECT 1 FROM run_records AS r JOIN build_records AS b ON b.id = r.build_id
    WHERE r.setup_id = :setup AND b.branch = :branch)

-- name: forget_unused
DELETE FROM events WHERE NOT EXISTS (SELECT 1 FROM run_records WHERE setup_id = events.setup_id)

-- name: triage
UPDATE events
SET state = COALESCE(:state, state), note = NULLIF(COALESCE(:note, note), ''),
    bug = NULLIF(COALESCE(:bug, bug), '')
WHERE id = :id
RETURNING id, build, direction, state, note, bug
