-- The single calls of a run that took the most CPU time, as captured
-- :run integer  the run's id
-- :limit integer = 25  how many
SELECT frame, call_no, function, program, cpu_ns, gpu_ns
FROM calls
WHERE run_id = :run AND cpu_ns IS NOT NULL
ORDER BY cpu_ns DESC, position
LIMIT :limit
