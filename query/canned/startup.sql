-- The functions in which a run spent its first frame
-- :run integer  the run's id
-- :limit integer = 25  how many
SELECT function, cpu_calls - cpu_steady_calls AS calls, cpu_startup_ns
FROM function_stats
WHERE run_id = :run AND cpu_calls > cpu_steady_calls
ORDER BY cpu_startup_ns DESC, function
LIMIT :limit
