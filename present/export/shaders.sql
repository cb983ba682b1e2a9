SELECT p.program_hash, s.stage, s.source
FROM program_shaders AS p
JOIN shaders AS s ON s.hash = p.shader_hash
WHERE p.program_hash IN (
    SELECT hash FROM program_bindings
    WHERE (:any_workload = 1 OR workload IN :workload)
      AND (:any_workload_version = 1 OR workload_version IN :workload_version))
ORDER BY p.program_hash, s.stage, s.hash
