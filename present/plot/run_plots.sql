-- name: clocks
SELECT count(*) AS frames, max(frame) AS last_frame, max(startup) AS has_startup,
       count(*) FILTER (WHERE impossible = 1) AS impossible,
       count(duration_ns) AS wall, count(cpu_ns) AS cpu, count(gpu_ns) AS gpu  -- frames timed so
FROM measured_frames
WHERE run_id = :run AND partial = 0

-- name: frame_times
SELECT frame,
       CASE WHEN impossible = 1 THEN NULL
            WHEN :clock = 'wall' THEN duration_ns
            WHEN :clock = 'cpu' THEN cpu_ns
            ELSE gpu_ns END AS time_ns
FROM measured_frames
WHERE run_id = :run AND partial = 0 AND frame >= :first_frame AND frame <= :last_frame
ORDER BY frame

-- name: functions
SELECT function FROM function_stats WHERE run_id = :run

-- name: calls
-- How many of the calls each frame makes, or their possible times on a clock.
WITH longest AS (
    SELECT CASE WHEN span_ns < :longest_ns THEN span_ns ELSE :longest_ns END AS ns
    FROM captures WHERE run_id = :run AND calls > 0
), matching AS (
    SELECT frame, CASE :clock WHEN 'cpu' THEN cpu_ns WHEN 'gpu' THEN gpu_ns ELSE 1 END AS amount
    FROM calls
    WHERE run_id = :run AND frame >= :first_frame AND frame <= :last_frame
      AND function IN :functions
)
SELECT frame, sum(amount) AS amount
FROM matching
WHERE amount >= 0 AND (:clock = 'wall' OR amount <= (SELECT ns FROM longest))
GROUP BY frame
ORDER BY frame

-- name: sampled
SELECT metric, source, min(time_ns) AS first_ns
FROM samples
WHERE run_id = :run AND time_ns IS NOT NULL
GROUP BY metric, source
ORDER BY metric, source

-- name: samples
SELECT time_ns, value, duration_ns
FROM samples
WHERE run_id = :run AND metric = :metric AND source = :source AND time_ns IS NOT NULL
ORDER BY time_ns
