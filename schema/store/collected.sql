-- name: runs
SELECT r.id,            -- in runs
       r.setup_id,      -- in setups
       m.value AS fps,  -- frames a second; NULL if the workload gives none
       (SELECT value FROM tags WHERE run_id = r.id AND key = :environment_tag) AS environment_hash,
       (SELECT value FROM tags WHERE run_id = r.id AND key = 'command') AS command,
       (SELECT value FROM tags WHERE run_id = r.id AND key = 'driver_folder') AS driver_folder,
       (SELECT value FROM tags WHERE run_id = r.id AND key = 'renderer') AS renderer,
       (SELECT value FROM tags WHERE run_id = r.id AND key = 'driver_version') AS driver_version,
       (SELECT value FROM tags WHERE run_id = r.id AND key = 'kernel_driver') AS kernel_driver
FROM runs AS r
JOIN tags AS t ON t.run_id = r.id AND t.key = :recipe_tag AND t.value = :recipe
LEFT JOIN measurement_records AS m ON m.run_id = r.id AND m.metric = 'fps' AND m.chosen = 1
WHERE r.device = :device AND r.workload = :workload AND r.workload_version = :workload_version
  AND r.variant = :variant AND r.branch = :branch AND r.build = :build
  AND r.status = 'complete' AND r.excluded = 0
ORDER BY r.id

-- name: captures_named
SELECT c.name,       -- where the file was when it was ingested
       r.stored_at,  -- when that was (UTC)
       r.device, r.workload, r.workload_version, r.variant, r.branch, r.build
FROM captures AS c
JOIN runs AS r ON r.id = c.run_id
WHERE c.name IN :names AND c.status <> 'incomplete'
