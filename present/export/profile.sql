-- name: replay
SELECT c.mode, c.status,
       c.span_ns,  -- the 'Rendered' line's seconds, with the margin that the reader adds
       (SELECT value FROM capture_measurements
        WHERE run_id = :run AND capture_id = c.id AND metric = 'frames') AS rendered,
       (SELECT value FROM capture_measurements
        WHERE run_id = :run AND capture_id = c.id AND metric = 'fps') AS fps,
       (SELECT count(*) FROM frames
        WHERE run_id = :run AND capture_id = c.id AND partial = 0) AS whole_frames,
       c.frames
FROM captures AS c
WHERE c.run_id = :run AND c.calls > 0
