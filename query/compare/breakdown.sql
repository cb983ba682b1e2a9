-- name: function
SELECT run_id, function, calls, cpu_ns, gpu_ns FROM function_stats
WHERE run_id IN :runs ORDER BY function, run_id

-- name: program
SELECT run_id, program, calls, cpu_ns, gpu_ns FROM program_stats
WHERE run_id IN :runs ORDER BY program, run_id

-- name: frame
SELECT run_id, frame, calls, cpu_ns, gpu_ns, duration_ns FROM measured_frames
WHERE run_id IN :runs AND impossible = 0 ORDER BY frame, run_id
