-- name: profile
SELECT clock_offset_ns, span_ns FROM captures WHERE run_id = :run AND calls > 0

-- name: frames
-- The frames that speak for the run come first. One with no start follows the frame before it.
SELECT f.capture_id, f.stream, f.frame, f.partial, f.impossible, f.start_ns, c.clock_offset_ns,
       lead(f.start_ns) OVER (PARTITION BY f.capture_id, f.stream ORDER BY f.frame) AS next_ns,
       f.duration_ns, f.cpu_ns, f.gpu_ns, f.calls, f.draws, f.pixels
FROM frames AS f
JOIN captures AS c ON c.id = f.capture_id
WHERE f.run_id = :run
ORDER BY c.rank DESC, c.hash, f.stream = c.stream DESC, f.stream, f.frame

-- name: counters
-- A frame's own reading, or else the sum over its calls.
SELECT frame, metric,
       COALESCE(sum(value) FILTER (WHERE call_no IS NULL), sum(value)) AS value
FROM counters
WHERE run_id = :run AND frame >= :first_frame AND frame <= :last_frame
GROUP BY frame, metric
ORDER BY frame, metric

-- name: samples
SELECT metric, source, time_ns, value
FROM samples
WHERE run_id = :run AND time_ns >= :from_ns AND time_ns <= :to_ns
ORDER BY time_ns, metric, source
