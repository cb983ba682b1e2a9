-- name: framed_captures
SELECT c.id, c.run_id, c.stream, c.has_startup, s.device, s.workload,
       COALESCE(w.frames, c.has_startup) AS warmup_frames
FROM setups AS s
JOIN run_records AS r ON r.setup_id = s.id
JOIN captures AS c ON c.run_id = r.id
LEFT JOIN warmups AS w ON w.capture_id = c.id
WHERE s.id IN (SELECT setup_id FROM unfitted_setups) AND c.frames > 0
  AND (EXISTS (SELECT 1 FROM policy_rules WHERE warmup_frames IS NOT NULL)
       OR EXISTS (SELECT 1 FROM warmups))

-- name: frames
SELECT frame, partial, impossible, duration_ns, cpu_ns, gpu_ns FROM frames
WHERE run_id = :run AND capture_id = :capture AND stream = :stream
ORDER BY frame

-- name: forget
DELETE FROM measurement_records WHERE run_id = :run AND capture_id = :capture AND metric IN :metrics

-- name: note_warmup
INSERT INTO warmups VALUES (:capture, :frames)
ON CONFLICT (capture_id) DO UPDATE SET frames = excluded.frames
