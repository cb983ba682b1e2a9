-- Kernel traces. Times are on the run's clock, and NULL where the trace does not say.

CREATE VIEW requests AS
SELECT r.run_id,                  -- in runs
       e.name AS engine,          -- where it ran last, or was meant to run
       r.context,                 -- its fence context, or its scheduler entity counted from 1
       r.seqno,                   -- its number there
       p.name AS process,         -- the task that queued it
       v.name AS virtual_engine,  -- the virtual engine that it was queued on
       r.queued_at_ns + c.clock_offset_ns AS queued_at_ns,    -- the kernel took it
       r.ready_at_ns + c.clock_offset_ns AS ready_at_ns,      -- its dependencies were met
       r.started_at_ns + c.clock_offset_ns AS started_at_ns,  -- it first had the engine
       r.ended_at_ns + c.clock_offset_ns AS ended_at_ns,      -- it left the engine for good
       r.gpu_ns,                  -- how long it had the engine
       r.wait_ns,                 -- how long any task was blocked on it
       r.preemptions,             -- how often it was taken off the hardware unfinished
       r.handed_at_ns + c.clock_offset_ns AS handed_at_ns,        -- first given to the hardware
       r.signalled_at_ns + c.clock_offset_ns AS signalled_at_ns,  -- its fence was signalled
       r.retired_at_ns + c.clock_offset_ns AS retired_at_ns,      -- the kernel freed it
       r.estimated,               -- 1 if gpu_ns is a share of what several requests took
       r.pid,                     -- the id of the task that queued it
       r.capture_id,              -- in captures
       r.spans,                   -- its rows in request_spans
       r.position                 -- from 0, roughly in the order they ended
-- With captures first, PostgreSQL looks a chosen capture up once, not for each row of a shard.
FROM captures AS c
JOIN request_records AS r ON r.capture_id = c.id
LEFT JOIN names AS e ON e.id = r.engine_id
LEFT JOIN names AS v ON v.id = r.virtual_engine_id
LEFT JOIN names AS p ON p.id = r.process_id;

-- What a request's row in requests cannot hold: its spans if it has several, the times between
-- them, and its waits.
CREATE VIEW request_parts AS
SELECT i.run_id,
       e.name AS engine,          -- the engine concerned, if the trace names it
       v.name AS virtual_engine,  -- the request's, as in requests
       p.name AS process,
       i.context,
       i.seqno,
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
SELECT s.run_id,           -- in runs
       coalesce(e.name, v.name) AS engine,  -- the virtual one if the trace names no other
       s.context,          -- the request's
       s.seqno,            -- the request's
       p.name AS process,  -- the request's
       s.start_ns + c.clock_offset_ns AS start_ns,  -- when it got the engine
       s.duration_ns,      -- how long it kept it
       s.capture_id        -- in captures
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
SELECT w.run_id,           -- in runs
       coalesce(e.name, v.name) AS engine,  -- the virtual one if the trace names no other
       w.context,          -- the request's
       w.seqno,            -- the request's
       p.name AS process,  -- the request's
       w.start_ns + c.clock_offset_ns AS start_ns,  -- when the first task began to wait
       w.end_ns - w.start_ns AS duration_ns,        -- until the last one stopped
       w.capture_id        -- in captures
FROM request_intervals AS w
JOIN captures AS c ON c.id = w.capture_id
LEFT JOIN names AS e ON e.id = w.engine_id
LEFT JOIN names AS v ON v.id = w.virtual_engine_id
LEFT JOIN names AS p ON p.id = w.process_id
WHERE w.kind = 2;

-- The part of each trace that engine_stats and process_stats cover.
CREATE VIEW trace_windows AS
SELECT w.run_id,       -- in runs
       w.start_ns + c.clock_offset_ns AS start_ns,  -- where it starts
       w.end_ns - w.start_ns AS duration_ns,        -- up to the last event
       w.start_ns - w.first_event_ns AS skipped_ns,  -- left out before it, for signs of loss
       w.events,       -- of any kind, in the whole trace
       w.lost_events,  -- as many as the kernel reported
       w.capture_id    -- in captures
FROM trace_window_records AS w
JOIN captures AS c ON c.id = w.capture_id;

CREATE VIEW grouped_request_stats AS
SELECT run_id, capture_id, position, scope, engine, context, process, requests, batches, batch_ns,
       busy_ns, wait_ns, busy_pct, idle_pct, runnable_pct, queued_pct, wait_pct, submit_ns,
       execute_ns, save_ns, queue_latency_ns, queue_p50_ns, queue_p90_ns, queue_p99_ns,
       latency_p50_ns, latency_p90_ns, latency_p99_ns, preemptions
FROM engine_summaries;

CREATE VIEW engine_stats AS
SELECT run_id, engine, requests, busy_ns, busy_pct, wait_ns, batches, batch_ns, idle_pct,
       runnable_pct, queued_pct, wait_pct, submit_ns, execute_ns, save_ns, queue_latency_ns,
       queue_p50_ns, queue_p90_ns, queue_p99_ns, latency_p50_ns, latency_p90_ns, latency_p99_ns,
       preemptions, capture_id  -- as in engine_summaries
FROM grouped_request_stats
WHERE scope = 'engine';

CREATE VIEW process_stats AS
SELECT run_id,             -- in runs
       engine,             -- as in request_spans
       coalesce(process, 'unknown') AS process,  -- the name of the tasks that queued them
       requests,           -- how many reach into the window
       busy_ns AS gpu_ns,  -- how long they had the engine
       wait_ns,            -- how long tasks were blocked on them
       busy_pct,           -- gpu_ns as a share of the window
       batch_ns,           -- the mean GPU time of a request
       queue_latency_ns,   -- the mean time from queued to started
       capture_id          -- in captures
FROM grouped_request_stats
WHERE scope = 'process';

-- The files that are stored as they are, in pieces. Pruning drops them.
CREATE VIEW attachment_pieces AS
SELECT run_id,
       capture_id,
       position,  -- from 0, in the order of the file
       content    -- up to 64 KiB of it
FROM attachment_chunks;
