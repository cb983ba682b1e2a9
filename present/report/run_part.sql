-- name: slowest_frames
-- Of those that are charted, by the clock that is.
SELECT frame, duration_ns, cpu_ns, gpu_ns, calls, draws
FROM measured_frames
WHERE run_id = :run AND partial = 0 AND impossible = 0 AND startup = 0
  AND COALESCE(duration_ns, cpu_ns, gpu_ns) IS NOT NULL
ORDER BY COALESCE(duration_ns, cpu_ns, gpu_ns) DESC, frame
LIMIT 10
