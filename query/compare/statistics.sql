-- name: of_shader
-- The runs of a build that have statistics of a shader: those of a device first, the newest first.
SELECT r.id, r.device
FROM runs AS r
WHERE r.build_id = :build AND r.mode = :mode AND r.counted = 1
  AND EXISTS (SELECT 1 FROM shader_stats WHERE run_id = r.id AND shader = :shader)
ORDER BY CASE WHEN r.device = :device THEN 0 ELSE 1 END, r.id DESC
