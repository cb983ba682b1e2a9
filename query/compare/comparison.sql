-- name: measurements
SELECT m.run_id, m.metric, m.value, d.unit, d.better, d.basis, d.exact, n.leads, n.run_noise,
       n.build_noise, n.freedom
FROM measurements AS m
JOIN metrics AS d ON d.name = m.metric
JOIN runs AS r ON r.id = m.run_id
LEFT JOIN series_stats AS n ON n.setup_id = r.setup_id AND n.branch = r.branch AND n.metric = m.metric
WHERE m.run_id IN :runs
