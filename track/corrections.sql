-- name: smallest
SELECT p.build_id, n.tests, p.series_id, p.p_value, p.low_pct, p.high_pct, p.mean,
       (SELECT mean FROM series_points
        WHERE series_id = p.series_id AND build_id = p.base_build_id) AS base_mean,
       r.threshold_pct, m.better
FROM (SELECT build_id, count(*) AS tests FROM series_points
      WHERE build_id IN :builds AND p_value IS NOT NULL
      GROUP BY build_id) AS n
CROSS JOIN series_points AS p
JOIN series_records AS r ON r.id = p.series_id
JOIN metrics AS m ON m.name = r.metric
WHERE p.build_id = n.build_id AND p.p_value <= :reach / n.tests
ORDER BY p.build_id, p.p_value

-- name: forget
DELETE FROM corrected_tests WHERE build_id IN :builds
