-- name: setups
SELECT s.id, s.device, s.workload, s.mode
FROM unfitted_setups AS u
JOIN setups AS s ON s.id = u.setup_id
WHERE u.branch = :branch
ORDER BY s.device, s.id
