-- name: of_runs
SELECT frame, CASE WHEN min(checksum) = max(checksum) THEN min(checksum) END AS checksum
FROM pictures
WHERE run_id IN :runs
GROUP BY frame
ORDER BY frame

-- name: runs_of_build
SELECT id FROM runs WHERE setup_id = :setup AND build_id = :build AND counted = 1
