-- name: of_device
-- Where two are equally near to a step, one that users have marked is matched first.
SELECT e.id, e.setup_id, e.direction, e.build, e.previous_build,
       CASE WHEN t.id IS NULL THEN 0 ELSE 1 END AS triaged
FROM events AS e
LEFT JOIN triaged_events AS t ON t.id = e.id
WHERE e.branch = :branch
  AND (e.setup_id IN (SELECT id FROM setups WHERE device = :device)
       OR (e.setup_id IS NULL AND e.device = :device))
ORDER BY e.setup_id NULLS FIRST, triaged DESC, e.id

-- name: move
UPDATE events SET build = :build, previous_build = :previous_build WHERE id = :id

-- name: triage
UPDATE events
SET state = COALESCE(:state, state), note = NULLIF(COALESCE(:note, note), ''),
    bug = NULLIF(COALESCE(:bug, bug), '')
WHERE id = :id
RETURNING id, build, direction, state, note, bug

-- name: unfit_pictures
-- Whether a return to an earlier picture is for the better depends on what was accepted.
INSERT INTO unfitted_setups (branch, setup_id)
SELECT DISTINCT branch, setup_id FROM events WHERE id IN :events AND picture IS NOT NULL
ON CONFLICT DO NOTHING
