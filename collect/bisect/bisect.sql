-- name: event
SELECT device, workload, variant, branch, previous_build, build, metric, function, program
FROM changes
WHERE event_id = :event
ORDER BY rank
LIMIT 1

-- name: ordered_builds
SELECT build FROM builds WHERE branch = :branch AND position IS NOT NULL ORDER BY position

-- name: runs
-- The newest of one setup and recipe that say anything of some builds, the newest first.
SELECT r.id, r.build, r.status,
       deploy.value AS deploy,  -- NULL unless it stands for a build that was not deployed
       environment.value AS environment_hash
FROM runs AS r
JOIN tags AS recipe ON recipe.run_id = r.id AND recipe.key = :recipe_tag AND recipe.value = :recipe
LEFT JOIN tags AS deploy ON deploy.run_id = r.id AND deploy.key = :deploy_tag
LEFT JOIN tags AS environment ON environment.run_id = r.id AND environment.key = :environment_tag
WHERE r.device = :device AND r.workload = :workload AND r.workload_version = :workload_version
  AND r.variant = :variant AND r.build IN :builds
  AND (r.excluded = 0 OR deploy.value = :skipped)
ORDER BY r.id DESC
LIMIT :most
