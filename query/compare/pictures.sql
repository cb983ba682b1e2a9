-- name: open_change
-- The earliest change of picture that is still open at a build, on its branch.
SELECT event_id, previous_build, value, first_frame
FROM regression_spans
WHERE setup_id = :setup AND branch = :branch AND position <= :position
  AND (undone_position IS NULL OR undone_position > :position)
ORDER BY position
LIMIT 1

-- name: settled_builds
-- Those with a change of picture that is no regression, the latest first.
SELECT build_id FROM changes
WHERE setup_id = :setup
  AND event_id NOT IN (SELECT event_id FROM regression_spans WHERE setup_id = :setup)
ORDER BY event_id DESC
