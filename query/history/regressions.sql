-- name: open
SELECT c.*, m.unit
FROM regressions AS c JOIN metrics AS m ON m.name = c.metric
WHERE c.setup_id IN :setups AND (:any_branch = 1 OR c.branch IN :branch)
ORDER BY c.event_id, c.rank

-- name: all
SELECT c.*, m.unit
FROM changes AS c JOIN metrics AS m ON m.name = c.metric
WHERE c.setup_id IN :setups AND (:any_branch = 1 OR c.branch IN :branch)
ORDER BY c.event_id, c.rank

-- name: event
SELECT c.*, m.unit
FROM changes AS c JOIN metrics AS m ON m.name = c.metric
WHERE c.event_id = :event
ORDER BY c.rank

-- name: between
SELECT build FROM builds
WHERE branch = :branch AND position + :count >= :position AND position < :position
ORDER BY position
