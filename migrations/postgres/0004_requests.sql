-- What kernel traces hold. Times are on the capture's clock, and NULL where the trace does not say.

CREATE TABLE request_records (
    run_id            bigint NOT NULL,  -- in runs
    capture_id        bigint NOT NULL,  -- in captures
    position          bigint NOT NULL,  -- from 0, roughly in the order they ended
    engine_id         bigint,           -- in names: where it ran last, or was meant to run
    virtual_engine_id bigint,           -- in names: the virtual engine that it was queued on
    process_id        bigint,           -- in names: the task that queued it
    pid               bigint,           -- that task's id
    context           bigint,           -- its fence context, or its scheduler entity counted from 1
    seqno             bigint,           -- its number there
    queued_at_ns      bigint,           -- the kernel took it
    ready_at_ns       bigint,           -- its dependencies were met
    handed_at_ns      bigint,           -- it was first given to the hardware
    started_at_ns     bigint,           -- it first had the engine
    signalled_at_ns   bigint,           -- its fence was signalled
    ended_at_ns       bigint,           -- it left the engine for good
    retired_at_ns     bigint,           -- the kernel freed it
    gpu_ns            bigint,           -- how long it had the engine
    wait_ns           bigint,           -- how long any task was blocked on it
    preemptions       bigint,           -- how often it was taken off the hardware unfinished
    spans             bigint NOT NULL,  -- how many times it had an engine
    estimated         bigint NOT NULL   -- flag: gpu_ns is a share of what several requests took
) PARTITION BY RANGE (run_id);

-- Parts of requests' lives. Most requests have one span, which their own row gives instead.
CREATE TABLE request_intervals (
    run_id            bigint NOT NULL,  -- in runs
    capture_id        bigint NOT NULL,  -- in captures
    position          bigint NOT NULL,  -- from 0
    engine_id         bigint,           -- in names: the engine concerned
    virtual_engine_id bigint,           -- the request's, as are the next three
    process_id        bigint,
    context           bigint,
    seqno             bigint,
    kind              bigint NOT NULL,  -- 0 it had the engine, 1 it was preempted, 2 a task waited
    start_ns          bigint NOT NULL,  -- when that began
    end_ns            bigint NOT NULL   -- when it ended
) PARTITION BY RANGE (run_id);

CREATE TABLE trace_window_records (
    run_id         bigint NOT NULL,  -- in runs
    capture_id     bigint NOT NULL,  -- in captures
    start_ns       bigint NOT NULL,  -- where its summaries start
    end_ns         bigint NOT NULL,  -- its last event
    first_event_ns bigint NOT NULL,  -- before start_ns if there are signs of loss
    events         bigint NOT NULL,  -- of any kind
    lost_events    bigint NOT NULL,  -- as many as the kernel reported
    PRIMARY KEY (run_id, capture_id)
);

-- Sums over a trace's window. Percentiles are exact up to 256 requests and within 0.4% beyond.
CREATE TABLE engine_summaries (
    run_id           bigint NOT NULL,            -- in runs
    capture_id       bigint NOT NULL,            -- in captures
    position         bigint NOT NULL,            -- from 0, in the order they are shown
    scope            text COLLATE "C" NOT NULL,  -- 'engine', 'virtual', 'gpu', or 'process' on an engine
    engine           text COLLATE "C",           -- NULL for the whole GPU
    context          bigint,                     -- of a virtual engine
    process          text COLLATE "C",           -- of a virtual engine, or the process that is summed up
    requests         bigint NOT NULL,            -- how many reach into the window
    batches          bigint,                     -- how many of those have a GPU time
    batch_ns         float8,                     -- its mean
    busy_ns          bigint,                     -- how long they had the engine
    wait_ns          bigint,                     -- how long tasks were blocked, summed over requests
    busy_pct         float8,                     -- busy_ns as a share of the window
    idle_pct         float8,                     -- the rest of it
    runnable_pct     float8,                     -- ready but without the engine, summed over requests
    queued_pct       float8,                     -- queued but not ready, summed over requests
    wait_pct         float8,                     -- wait_ns as a share of the window
    submit_ns        float8,                     -- mean from queued to ready
    execute_ns       float8,                     -- mean from ready to started
    save_ns          float8,                     -- mean from signalled to ended
    queue_latency_ns float8,                     -- mean from queued to started
    queue_p50_ns     float8,                     -- its 50th percentile
    queue_p90_ns     float8,                     -- its 90th
    queue_p99_ns     float8,                     -- its 99th
    latency_p50_ns   float8,                     -- from queued to ended: the 50th percentile
    latency_p90_ns   float8,                     -- the 90th
    latency_p99_ns   float8,                     -- the 99th
    preemptions      bigint,                     -- NULL if none was seen
    PRIMARY KEY (run_id, capture_id, position)
);

-- Files that are kept as they are.
CREATE TABLE attachment_chunks (
    run_id     bigint NOT NULL,  -- in runs
    capture_id bigint NOT NULL,  -- in captures
    position   bigint NOT NULL,  -- from 0
    content    bytea NOT NULL    -- up to 64 KiB
) PARTITION BY RANGE (run_id);
