-- name: setups
-- All that have a series on the branch, or may now have one, of the devices that have an unfitted
-- one. The order is by name, so that it does not depend on which was stored first. For EXISTS,
-- PostgreSQL would go through the series of all branches. Pictures are fitted apart.
SELECT s.id, s.device, s.workload, s.mode,
       CASE WHEN u.setup_id IS NULL THEN 0 ELSE 1 END AS unfitted,
       COALESCE((SELECT CASE WHEN c.calls > 0 OR c.work_items > 0 THEN 1 ELSE 0 END
                 FROM run_records AS r JOIN captures AS c ON c.id = r.primary_capture_id
                 WHERE r.setup_id = s.id AND r.status = 'complete'
                 ORDER BY r.build_id LIMIT 1), 0) AS has_calls
FROM setups AS s
LEFT JOIN unfitted_setups AS u ON u.branch = :branch AND u.setup_id = s.id
WHERE s.device IN (SELECT device FROM setups
                   WHERE id IN (SELECT setup_id FROM unfitted_setups WHERE branch = :branch))
  AND s.mode <> :pictures
  AND (u.setup_id IS NOT NULL
       OR (SELECT count(*) FROM series_records WHERE setup_id = s.id AND branch = :branch) > 0)
ORDER BY s.device, s.workload, s.workload_version, s.variant, s.mode
