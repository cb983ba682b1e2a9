-- name: first_work
SELECT start_ns FROM work_items WHERE run_id = :run AND position = 0

-- name: window
-- Before it, the trace shows signs of loss.
SELECT max(start_ns) AS start_ns FROM trace_windows WHERE run_id = :run AND skipped_ns > 0

-- name: frequencies
SELECT metric, source, time_ns, value
FROM samples
WHERE run_id = :run AND metric IN ('gpu_freq_mhz', 'gpu_freq_requested_mhz')
  AND time_ns IS NOT NULL
ORDER BY metric, source, time_ns
