-- The captures that failed or were cut off, newest first
-- :limit integer = 50  how many
SELECT r.id AS run_id, r.device, r.workload, r.build, c.status, c.problem
FROM captures AS c
JOIN runs AS r ON r.id = c.run_id
WHERE c.status <> 'complete'
ORDER BY c.id DESC
LIMIT :limit
