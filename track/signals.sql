-- name: totals
SELECT m.metric, m.run_id, m.value, r.mode, d.unit, d.better, d.basis, d.exact
FROM measurements AS m
JOIN metrics AS d ON d.name = m.metric
JOIN runs AS r ON r.id = m.run_id
WHERE m.run_id IN :runs
ORDER BY m.metric
