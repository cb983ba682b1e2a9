-- name: names
SELECT capture_id, metric FROM statistic_names
WHERE run_id = :run AND capture_id = (SELECT min(capture_id) FROM statistic_names WHERE run_id = :run)
ORDER BY slot

-- name: all
SELECT shader, stage, origin, part, value1, value2, value3, value4, value5, value6, value7, value8
FROM statistic_rows
WHERE run_id = :run AND capture_id = :capture
ORDER BY shader, stage, origin, part

-- name: of_shader
SELECT shader, stage, origin, part, value1, value2, value3, value4, value5, value6, value7, value8
FROM statistic_rows
WHERE run_id = :run AND capture_id = :capture AND shader = :shader
ORDER BY stage, origin, part
