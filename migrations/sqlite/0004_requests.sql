-- What kernel traces hold. Times are on the capture's clock, and NULL where the trace does not say.

CREATE TABLE request_records (
    run_id            INTEGER NOT NULL,  -- in runs
    capture_id        INTEGER NOT NULL,  -- in captures
    position          INTEGER NOT NULL,  -- from 0, roughly in the order they ended
    engine_id         INTEGER,           -- in names: where it ran last, or was meant to run
    virtual_engine_id INTEGER,           -- in names: the virtual engine that it was queued on
    process_id        INTEGER,           -- in names: the task that queued it
    pid               INTEGER,           -- that task's id
    context           INTEGER,           -- its fence context, or its scheduler entity counted from 1
    seqno             INTEGER,           -- its number there
    queued_at_ns      INTEGER,           -- the kernel took it
    ready_at_ns       INTEGER,           -- its dependencies were met
    handed_at_ns      INTEGER,           -- it was first given to the hardware
    started_at_ns     INTEGER,           -- it first had the engine
    signalled_at_ns   INTEGER,           -- its fence was signalled
    ended_at_ns       INTEGER,           -- it left the engine for good
    retired_at_ns     INTEGER,           -- the kernel freed it
    gpu_ns            INTEGER,           -- how long it had the engine
    wait_ns           INTEGER,           -- how long any task was blocked on it
    preemptions       INTEGER,           -- how often it was taken off the hardware unfinished
    spans             INTEGER NOT NULL,  -- how many times it had an engine
    estimated         INTEGER NOT NULL,  -- flag: gpu_ns is a share of what several requests took
    PRIMARY KEY (run_id, capture_id, position)
) STRICT, WITHOUT ROWID;

-- Parts of requests' lives. Most requests have one span, which their own row gives instead.
CREATE TABLE request_intervals (
    run_id            INTEGER NOT NULL,  -- in runs
    capture_id        INTEGER NOT NULL,  -- in captures
    position          INTEGER NOT NULL,  -- from 0
    engine_id         INTEGER,           -- in names: the engine concerned
    virtual_engine_id INTEGER,           -- the request's, as are the next three
    process_id        INTEGER,
    context           INTEGER,
    seqno             INTEGER,
    kind              INTEGER NOT NULL,  -- 0 it had the engine, 1 it was preempted, 2 a task waited
    start_ns          INTEGER NOT NULL,  -- when that began
    end_ns            INTEGER NOT NULL,  -- when it ended
    PRIMARY KEY (run_id, capture_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE trace_window_records (
    run_id         INTEGER NOT NULL,  -- in runs
    capture_id     INTEGER NOT NULL,  -- in captures
    start_ns       INTEGER NOT NULL,  -- where its summaries start
    end_ns         INTEGER NOT NULL,  -- its last event
    first_event_ns INTEGER NOT NULL,  -- before start_ns if there are signs of loss
    events         INTEGER NOT NULL,  -- of any kind
    lost_events    INTEGER NOT NULL,  -- as many as the kernel reported
    PRIMARY KEY (run_id, capture_id)
) STRICT, WITHOUT ROWID;

-- Sums over a trace's window. Percentiles are exact up to 256 requests and within 0.4% beyond.
CREATE TABLE engine_summaries (
    run_id           INTEGER NOT NULL,  -- in runs
    capture_id       INTEGER NOT NULL,  -- in captures
    position         INTEGER NOT NULL,  -- from 0, in the order they are shown
    scope            TEXT NOT NULL,     -- 'engine', 'virtual', 'gpu', or 'process' on an engine
    engine           TEXT,              -- NULL for the whole GPU
    context          INTEGER,           -- of a virtual engine
    process          TEXT,              -- of a virtual engine, or the process that is summed up
    requests         INTEGER NOT NULL,  -- how many reach into the window
    batches          INTEGER,           -- how many of those have a GPU time
    batch_ns         REAL,              -- its mean
    busy_ns          INTEGER,           -- how long they had the engine
    wait_ns          INTEGER,           -- how long tasks were blocked, summed over requests
    busy_pct         REAL,              -- busy_ns as a share of the window
    idle_pct         REAL,              -- the rest of it
    runnable_pct     REAL,              -- ready but without the engine, summed over requests
    queued_pct       REAL,              -- queued but not ready, summed over requests
    wait_pct         REAL,              -- wait_ns as a share of the window
    submit_ns        REAL,              -- mean from queued to ready
    execute_ns       REAL,              -- mean from ready to started
    save_ns          REAL,              -- mean from signalled to ended
    queue_latency_ns REAL,              -- mean from queued to started
    queue_p50_ns     REAL,              -- its 50th percentile
    queue_p90_ns     REAL,              -- its 90th
    queue_p99_ns     REAL,              -- its 99th
    latency_p50_ns   REAL,              -- from queued to ended: the 50th percentile
    latency_p90_ns   REAL,              -- the 90th
    latency_p99_ns   REAL,              -- the 99th
    preemptions      INTEGER,           -- NULL if none was seen
    PRIMARY KEY (run_id, capture_id, position)
) STRICT, WITHOUT ROWID;

-- Files that are kept as they are.
CREATE TABLE attachment_chunks (
    run_id     INTEGER NOT NULL,  -- in runs
    capture_id INTEGER NOT NULL,  -- in captures
    position   INTEGER NOT NULL,  -- from 0
    content    BLOB NOT NULL,     -- up to 64 KiB
    PRIMARY KEY (run_id, capture_id, position)
) STRICT;
