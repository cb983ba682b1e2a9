-- name: measured
SELECT stream, frame, start_ns, duration_ns, cpu_ns, gpu_ns, calls, draws, pixels,
       CASE WHEN impossible = 1 THEN 'impossible' WHEN partial = 1 THEN 'partial'
            WHEN startup = 1 THEN 'start-up' END AS remark
FROM measured_frames
WHERE run_id = :run AND frame >= :first AND frame <= :last
ORDER BY frame

-- name: of_streams
SELECT f.stream, f.frame, f.start_ns, f.duration_ns, f.cpu_ns, f.gpu_ns, f.calls, f.draws, f.pixels,
       CASE WHEN f.impossible = 1 THEN 'impossible' WHEN f.partial = 1 THEN 'partial'
            WHEN f.frame = 0 AND c.has_startup = 1 THEN 'start-up' END AS remark
FROM frames AS f
JOIN captures AS c ON c.id = f.capture_id
WHERE f.run_id = :run AND f.frame >= :first AND f.frame <= :last
ORDER BY f.capture_id, f.stream, f.frame
