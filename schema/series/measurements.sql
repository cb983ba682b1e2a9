-- name: framed_captures
SELECT c.id, c.run_id, c.stream, c.has_startup, s.device, s.workload,
       COALESCE(w.frames, c.has_startup) AS warmup_frames
FROM captures AS c
JOIN run_records AS r ON r.id = c.run_id
JOIN setups AS s ON s.id = r.setup_id
LEFT JOIN warmups AS w ON w.capture_id = c.id
WHERE c.frames > 0 AND c.run_id IN :runs

-- name: runs_with_frames
SELECT DISTINCT run_id FROM captures WHERE frames > 0

-- name: frames
SELECT frame, partial, impossible, duration_ns, cpu_ns, gpu_ns FROM frames
WHERE run_id = :run AND capture_id = :capture AND stream = :stream
ORDER BY frame

-- name: forget
DELETE FROM measurement_records WHERE run_id = :run AND capture_id = :capture AND metric IN :metrics

-- name: note_warmup
INSERT INTO warmups VALUES (:capture, :frames)
ON CONFLICT (capture_id) DO UPDATE SET frames = excluded.frames
