-- name: last_builds
-- Of each device's builds, the one that was stored last.
SELECT s.device,
       max((SELECT build_id FROM runs WHERE setup_id = s.id ORDER BY build_id DESC LIMIT 1)) AS build_id
FROM setups AS s
GROUP BY s.device

-- name: newest_build
-- Of those that some devices ran.
SELECT build_id FROM builds AS b
WHERE branch = :branch
  AND (SELECT 1 FROM runs WHERE build_id = b.build_id AND device IN :devices
       ORDER BY build_id LIMIT 1) IS NOT NULL
ORDER BY position DESC NULLS LAST, build_id DESC
LIMIT 1

-- name: builds_of_devices
SELECT DISTINCT build_id FROM runs
WHERE setup_id IN (SELECT id FROM setups WHERE device IN :devices)

-- name: devices_in_builds
-- Who ran each, those of the branch first and from the newest. Other branches link devices too.
SELECT * FROM (
    SELECT DISTINCT build_id, branch, build, position, device FROM runs WHERE build_id IN :builds
) AS ran
ORDER BY CASE WHEN branch = :branch THEN 0 ELSE 1 END, position DESC NULLS LAST, build_id DESC, device
