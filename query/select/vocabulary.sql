-- name: function
-- The newest run of each setup stands for the rest, so that the answer comes at once.
SELECT DISTINCT function AS value
FROM function_stats
WHERE run_id IN (SELECT max(id) FROM runs GROUP BY setup_id)

-- name: metric
SELECT name AS value FROM metrics
UNION
SELECT substr(name, length('monitor.') + 1) FROM metrics WHERE name LIKE 'monitor.%'
