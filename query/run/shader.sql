-- name: hashes
-- Those of programs, and of their shaders, that start with a text.
SELECT program_hash AS hash FROM program_shaders WHERE program_hash BETWEEN :prefix AND :last
UNION
SELECT hash FROM shaders WHERE hash BETWEEN :prefix AND :last
ORDER BY hash
LIMIT :most

-- name: reported_names
-- As compilers and drivers give them.
SELECT s.shader AS hash
FROM runs AS r
JOIN shader_stats AS s ON s.run_id = r.id
WHERE r.mode = :mode AND s.shader BETWEEN :prefix AND :last
UNION
SELECT shader FROM work_stats WHERE shader BETWEEN :prefix AND :last
ORDER BY hash
LIMIT :most

-- name: source
SELECT hash AS shader, stage, source FROM shaders
WHERE hash = :hash OR hash IN (SELECT shader_hash FROM program_shaders WHERE program_hash = :hash)
ORDER BY CASE stage WHEN 'vertex' THEN 0 WHEN 'fragment' THEN 2 ELSE 1 END, stage, hash

-- name: programs
-- GPU work has its shader's own hash where calls have their program's.
SELECT program_hash AS hash FROM program_shaders WHERE shader_hash = :hash
UNION
SELECT :hash

-- name: use
SELECT b.hash AS shader, b.workload, b.workload_version, b.program, min(b.from_call_no) AS call_no,
       min(f.first_frame) AS first_frame, max(f.last_frame) AS last_frame
FROM program_bindings AS b
LEFT JOIN (
    SELECT r.workload, r.workload_version, s.program, s.shader, min(s.first_frame) AS first_frame,
           max(s.last_frame) AS last_frame
    FROM runs AS r
    JOIN shader_call_stats AS s ON s.run_id = r.id AND s.function IS NULL AND s.shader IN :programs
    WHERE r.workload IN (SELECT workload FROM program_bindings WHERE hash IN :programs)
    GROUP BY r.workload, r.workload_version, s.program, s.shader
) AS f ON f.workload = b.workload AND f.workload_version = b.workload_version
      AND f.program = b.program AND f.shader = b.hash
WHERE b.hash IN :programs
GROUP BY b.hash, b.workload, b.workload_version, b.program
ORDER BY b.workload, b.workload_version, call_no

-- name: cost
-- A row for each run.
SELECT r.device, r.workload, r.workload_version, r.variant, r.mode, r.branch, r.build,
       CAST(sum(s.calls) AS double precision) AS calls,
       CAST(sum(s.cpu_ns) AS double precision) AS cpu_ns,
       CAST(sum(s.gpu_ns) AS double precision) AS gpu_ns
FROM runs AS r
JOIN shader_call_stats AS s ON s.run_id = r.id AND s.function IS NULL AND s.shader IN :programs
WHERE r.counted = 1
  AND r.setup_id IN (SELECT id FROM setups WHERE mode <> 'result')  -- spares a farm's many results
  AND (r.workload IN (SELECT workload FROM program_bindings WHERE hash IN :programs) OR r.has_work = 1)
  AND (:any_device = 1 OR r.device IN :device) AND (:any_workload = 1 OR r.workload IN :workload)
GROUP BY r.id, r.device, r.workload, r.workload_version, r.variant, r.mode, r.branch, r.build, r.position
ORDER BY r.device, r.workload, r.workload_version, r.variant, r.mode, r.branch,
         r.position NULLS LAST, r.build

-- name: statistics
SELECT r.device, r.workload, r.workload_version, r.variant, r.mode, r.branch, r.build, s.stage,
       s.metric, s.value
FROM runs AS r
JOIN shader_stats AS s ON s.run_id = r.id AND s.shader = :hash
WHERE r.mode = :statistics_mode AND r.counted = 1 AND (:any_device = 1 OR r.device IN :device)
ORDER BY r.device, r.workload, r.workload_version, r.variant, r.branch, s.stage,
         r.position NULLS LAST, r.build, r.id, s.origin, s.metric

-- name: traces
SELECT id FROM traces
WHERE (:any_workload = 1 OR workload IN :workload)
  AND (:any_workload_version = 1 OR workload_version IN :workload_version)
