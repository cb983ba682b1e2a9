-- name: branches
SELECT branch, ordering, parent_branch, parent_build FROM branches ORDER BY branch

-- name: order_given
SELECT build, built_at FROM (
    SELECT position, build, CAST(NULL AS text) AS built_at FROM listed_builds WHERE branch = :branch
    UNION ALL
    SELECT NULL, build, built_at FROM build_records
    WHERE branch = :branch AND built_at IS NOT NULL AND :ordering = 'time'
) AS given
ORDER BY position NULLS LAST, build

-- name: next_event_id
SELECT next_id FROM id_sequences WHERE name = 'event'

-- name: events
SELECT e.id, e.setup_id, COALESCE(s.device, e.device) AS device,
       s.workload, s.workload_version, s.variant, s.mode,
       e.branch, e.direction, e.build, e.previous_build, e.state, e.note, e.bug
FROM events AS e
LEFT JOIN setups AS s ON s.id = e.setup_id
WHERE :untriaged_too = 1 OR e.id IN (SELECT id FROM triaged_events)
ORDER BY e.id

-- name: event_at
-- No row if its setup or device is not here, and no id if the event is not.
SELECT s.setup_id, e.id
FROM (SELECT id AS setup_id FROM setups
      WHERE device = :device AND workload = :workload AND workload_version = :workload_version
        AND variant = :variant AND mode = :mode
      UNION
      SELECT NULL FROM setups WHERE device = :device AND :workload IS NULL) AS s
LEFT JOIN events AS e
       ON (e.setup_id = s.setup_id OR (s.setup_id IS NULL AND e.device = :device))
      AND e.branch = :branch AND e.direction = :direction
      AND (e.build = :build OR e.previous_build = :previous_build)
ORDER BY e.id

-- name: take_triage
UPDATE events SET state = :state, note = :note, bug = :bug
WHERE id = :id AND id NOT IN (SELECT id FROM triaged_events)

-- name: add_event
INSERT INTO events (id, setup_id, branch, direction, build, previous_build, state, note, bug, device)
VALUES (:id, :setup_id, :branch, :direction, :build, :previous_build, :state, :note, :bug,
        CASE WHEN :workload IS NULL THEN :device END)

-- name: stated_directions
SELECT name, stated_better FROM metrics WHERE stated_better IS NOT NULL ORDER BY name

-- name: has_no_stated_direction
SELECT count(*) FROM metrics WHERE name = :name AND stated_better IS NULL
