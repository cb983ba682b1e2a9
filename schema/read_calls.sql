-- The columns are in the order of CallField.
SELECT frame, call_no, function, program, cpu_ns, cpu_start_ns, gpu_ns, gpu_start_ns, pixels,
       vsize_bytes, vsize_change_bytes, rss_pages, rss_change_pages
FROM calls
WHERE run_id = :run AND frame >= :first_frame AND frame <= :last_frame
ORDER BY position
