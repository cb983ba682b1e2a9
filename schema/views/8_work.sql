-- The passes, draws, dispatches and blits that ran on the GPU. They nest, so sum self_ns.
CREATE VIEW work_items AS
SELECT r.run_id,       -- in runs
       r.frame,        -- as in frames; NULL unless the capture marks it
       s.queue,        -- where it ran; '' if the tool does not say
       s.depth,        -- how many items of that queue it is inside of
       s.kind,         -- the tool's name for it, without begin, end or a driver's prefix
       s.label,        -- the application's labels around it, outermost first, with '/' between
       s.shader,       -- the fragment or compute shader's hash, as the tool prints it
       r.start_ns + c.clock_offset_ns AS start_ns,  -- on the run's clock
       r.duration_ns,  -- from its start to its end
       r.duration_ns - r.ceded_ns AS self_ns,  -- without the work inside it, or before it and not yet ended
       r.capture_id,   -- in captures
       r.position      -- from 0, by start
FROM captures AS c
JOIN work_records AS r ON r.run_id = c.run_id AND r.capture_id = c.id
JOIN work_site_records AS s
  ON s.run_id = r.run_id AND s.capture_id = r.capture_id AND s.position = r.site;

-- The totals of the items that differ only in their times. Pruning keeps them.
CREATE VIEW work_sites AS
SELECT run_id, queue, depth, kind, label, shader,  -- as in work_items
       items,        -- how many there are
       duration_ns,  -- their total
       self_ns       -- the total of their self times
FROM work_site_records;

-- The self times of each run's GPU work, for each kind and shader. Pruning keeps them.
CREATE VIEW work_stats AS
SELECT s.run_id,                           -- in runs
       s.function AS kind,                 -- as in work_items
       NULLIF(s.shader, '') AS shader,     -- as in work_items
       s.calls AS items,                   -- how many there are
       s.gpu_ns AS self_ns,                -- their total
       CAST(s.gpu_ns AS double precision) / s.calls AS mean_ns,  -- their mean
       s.gpu_stddev_ns AS stddev_ns,       -- sample standard deviation
       s.gpu_min_ns AS min_ns,             -- the shortest
       s.gpu_median_ns AS median_ns,       -- 50th percentile
       s.gpu_p90_ns AS p90_ns,             -- 90th percentile
       s.gpu_p99_ns AS p99_ns,             -- 99th percentile
       s.gpu_max_ns AS max_ns,             -- the longest
       s.gpu_worst_frame AS worst_frame,   -- the frame of the longest
       s.gpu_worst_call_no AS worst_position  -- its position in work_items
FROM captures AS c
JOIN shader_summaries AS s ON s.run_id = c.run_id AND s.capture_id = c.id
WHERE c.work_items > 0 AND s.function <> '';
