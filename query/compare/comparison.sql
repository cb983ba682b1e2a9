-- name: measurements
SELECT m.run_id, m.metric, m.value, d.unit, d.better, d.exact, n.run_noise, n.build_noise, n.freedom
FROM measurements AS m
JOIN metrics AS d ON d.name = m.metric
JOIN run_records AS r ON r.id = m.run_id
JOIN build_records AS b ON b.id = r.build_id
LEFT JOIN series_records AS n ON n.setup_id = r.setup_id AND n.branch = b.branch AND n.metric = m.metric
WHERE m.run_id IN :runs
