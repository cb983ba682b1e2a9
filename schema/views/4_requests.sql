-- The work that kernel traces show going through the GPU. Times here and in the other relations of
-- kernel traces are on the run's clock. What the trace does not say is NULL.
CREATE VIEW requests AS
SELECT r.run_id,
       e.name AS engine,          -- where it ran last, or was meant to run
       r.context,                 -- its fence's context, whose number can be used again; for the
                                  -- scheduler before Linux 6.17, its entity counted from 1; NULL
                                  -- for msm
       r.seqno,                   -- its number in that context; for that scheduler, its job id
       p.name AS process,         -- the name of the task, which is a thread, that queued it
       v.name AS virtual_engine,  -- the virtual engine that it was queued on
       r.queued_at_ns + c.clock_offset_ns AS queued_at_ns,
       r.ready_at_ns + c.clock_offset_ns AS ready_at_ns,
       r.started_at_ns + c.clock_offset_ns AS started_at_ns,
       r.ended_at_ns + c.clock_offset_ns AS ended_at_ns,
       r.gpu_ns,
       r.wait_ns,                 -- how long any task was blocked on it; NULL without wait events
       r.preemptions,             -- how often it was taken off the hardware unfinished (i915 and kgsl)
       r.handed_at_ns + c.clock_offset_ns AS handed_at_ns,
       r.signalled_at_ns + c.clock_offset_ns AS signalled_at_ns,
       r.retired_at_ns + c.clock_offset_ns AS retired_at_ns,  -- the kernel freed it (i915 and xe)
       r.estimated,               -- 1 if gpu_ns is an even share of what several requests took
       r.pid,                     -- the id of the task that queued it
       r.capture_id, r.spans, r.position
-- With captures first, PostgreSQL looks a chosen capture up once, not for each row of a shard.
FROM captures AS c
JOIN request_records AS r ON r.capture_id = c.id
LEFT JOIN names AS e ON e.id = r.engine_id
LEFT JOIN names AS v ON v.id = r.virtual_engine_id
LEFT JOIN names AS p ON p.id = r.process_id;

-- What a request's own row cannot hold: its spans if it has several, the times that it was
-- preempted, and its waits.
CREATE VIEW request_parts AS
SELECT i.run_id,
       e.name AS engine,          -- the engine concerned, if the trace names it
       v.name AS virtual_engine,  -- the request's
       p.name AS process,         -- the request's
       i.context,                 -- the request's
       i.seqno,                   -- the request's
       i.kind,
       i.start_ns + c.clock_offset_ns AS start_ns,
       i.end_ns + c.clock_offset_ns AS end_ns,
       i.capture_id
FROM captures AS c
JOIN request_intervals AS i ON i.capture_id = c.id
LEFT JOIN names AS e ON e.id = i.engine_id
LEFT JOIN names AS v ON v.id = i.virtual_engine_id
LEFT JOIN names AS p ON p.id = i.process_id;

-- When each request had an engine. The spans of one engine never overlap.
CREATE VIEW request_spans AS
SELECT s.run_id,
       coalesce(e.name, v.name) AS engine,  -- the virtual one if the trace names no other
       s.context,          -- the request's
       s.seqno,            -- the request's
       p.name AS process,  -- the request's
       s.start_ns + c.clock_offset_ns AS start_ns,  -- when it got the engine
       s.duration_ns,      -- how long it kept it
       s.capture_id
FROM (SELECT run_id, capture_id, engine_id, virtual_engine_id, process_id, context, seqno,
             started_at_ns AS start_ns, gpu_ns AS duration_ns
      FROM request_records WHERE spans = 1
      UNION ALL
      SELECT run_id, capture_id, engine_id, virtual_engine_id, process_id, context, seqno,
             start_ns, end_ns - start_ns
      FROM request_intervals WHERE kind = 0) AS s
JOIN captures AS c ON c.id = s.capture_id
LEFT JOIN names AS e ON e.id = s.engine_id
LEFT JOIN names AS v ON v.id = s.virtual_engine_id
LEFT JOIN names AS p ON p.id = s.process_id;

-- When a task was blocked on a request.
CREATE VIEW request_waits AS
SELECT w.run_id,
       coalesce(e.name, v.name) AS engine,  -- the virtual one if the trace names no other
       w.context,          -- the request's
       w.seqno,            -- the request's
       p.name AS process,  -- the request's
       w.start_ns + c.clock_offset_ns AS start_ns,  -- when the first task began to wait
       w.end_ns - w.start_ns AS duration_ns,        -- until the last one stopped
       w.capture_id
FROM request_intervals AS w
JOIN captures AS c ON c.id = w.capture_id
LEFT JOIN names AS e ON e.id = w.engine_id
LEFT JOIN names AS v ON v.id = w.virtual_engine_id
LEFT JOIN names AS p ON p.id = w.process_id
WHERE w.kind = 2;

-- The part of each trace that its statistics cover. It and they survive pruning.
CREATE VIEW trace_windows AS
SELECT w.run_id,
       w.start_ns + c.clock_offset_ns AS start_ns,  -- where it starts
       w.end_ns - w.start_ns AS duration_ns,        -- how long it lasts, up to the last event
       w.start_ns - w.first_event_ns AS skipped_ns,  -- left out before it, for signs of loss
       w.events,       -- how many of any kind the whole trace has
       w.lost_events,  -- how many the kernel reported lost
       w.capture_id
FROM trace_window_records AS w
JOIN captures AS c ON c.id = w.capture_id;

-- The requests in each trace's window, summed up for each engine, each virtual engine, the whole
-- GPU, and each process on an engine. The shares that are summed over requests can pass 100%.
CREATE VIEW grouped_request_stats AS
SELECT run_id, capture_id, position, scope, engine,
       context,       -- that of a virtual engine
       process,       -- that of a virtual engine, or the one that is summed up
       requests,      -- how many requests reach into the window
       batches,       -- how many of the requests have a GPU time
       batch_ns,      -- the mean GPU time of a request
       busy_ns,       -- how long the requests had the engine
       wait_ns, busy_pct,
       idle_pct,      -- the share of the window that was not busy
       runnable_pct,  -- the share spent ready but without the engine, summed over requests
       queued_pct,    -- the share spent queued but not ready, summed over requests
       wait_pct, submit_ns, execute_ns, save_ns, queue_latency_ns, queue_p50_ns, queue_p90_ns,
       queue_p99_ns, latency_p50_ns, latency_p90_ns, latency_p99_ns,
       preemptions    -- how often a request was preempted; NULL if that was never seen
FROM engine_summaries;

-- A row for each physical engine.
CREATE VIEW engine_stats AS
SELECT run_id,
       engine,  -- its name
       requests, busy_ns, busy_pct, wait_ns, batches, batch_ns, idle_pct,
       runnable_pct, queued_pct, wait_pct, submit_ns, execute_ns, save_ns, queue_latency_ns,
       queue_p50_ns, queue_p90_ns, queue_p99_ns, latency_p50_ns, latency_p90_ns, latency_p99_ns,
       preemptions, capture_id
FROM grouped_request_stats
WHERE scope = 'engine';

-- A row for each process on an engine.
CREATE VIEW process_stats AS
SELECT run_id,
       engine,             -- as in request_spans
       coalesce(process, 'unknown') AS process,  -- the name of the tasks that queued the requests
       requests,
       busy_ns AS gpu_ns,  -- how long they had the engine
       wait_ns,
       busy_pct,           -- gpu_ns as a share of the window
       batch_ns, queue_latency_ns, capture_id
FROM grouped_request_stats
WHERE scope = 'process';

-- The files that are stored as they are, in pieces. Pruning drops them.
CREATE VIEW attachment_pieces AS
SELECT run_id,
       capture_id,
       position,  -- from 0, in the order of the file
       content    -- up to 64 KiB of it
FROM attachment_chunks;
