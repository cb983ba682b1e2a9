-- name: known
SELECT name FROM metrics
