-- What is known about each run. Users read these tables through the views in schema/views/.
-- Times of day are UTC text, such as 2024-03-05T09:15:00Z. A flag is 0 or 1.

CREATE TABLE id_sequences (
    name    TEXT PRIMARY KEY,  -- 'run' or 'capture'
    next_id INTEGER NOT NULL   -- only grows, so that a deleted run's id is never used again
) STRICT, WITHOUT ROWID;
INSERT INTO id_sequences VALUES ('run', 1), ('capture', 1);

-- Texts that large tables repeat.
CREATE TABLE names (
    id   INTEGER PRIMARY KEY,  -- what columns named *_id in those tables hold
    name TEXT NOT NULL UNIQUE  -- a metric, source, engine, process or function
) STRICT;

-- Runs are comparable when they share one of these.
CREATE TABLE setups (
    id               INTEGER PRIMARY KEY,  -- internal
    device           TEXT NOT NULL,        -- a machine, or machine/guest
    workload         TEXT NOT NULL,        -- a trace, game or benchmark
    workload_version TEXT NOT NULL,        -- changes when a trace is recorded again
    variant          TEXT NOT NULL,        -- the user's label for other settings
    mode             TEXT NOT NULL,        -- how it was measured
    UNIQUE (device, workload, workload_version, variant, mode)
) STRICT;

CREATE TABLE branches (
    branch        TEXT PRIMARY KEY,  -- its name
    ordering      TEXT NOT NULL,     -- 'version', 'time' or 'list'
    parent_branch TEXT,              -- the branch that it starts from
    parent_build  TEXT               -- the build there that it starts from
) STRICT, WITHOUT ROWID;

CREATE TABLE build_records (
    id       INTEGER PRIMARY KEY,                -- grows in the order builds were first seen
    branch   TEXT NOT NULL REFERENCES branches,  -- where it belongs
    build    TEXT NOT NULL,                      -- its name
    position INTEGER,                            -- from 1; NULL keeps it out of every series
    built_at TEXT,                               -- when it was built, if the user said
    UNIQUE (branch, build)
) STRICT;
CREATE INDEX build_records_by_position ON build_records (branch, position);

-- The order that the user gave, with the builds that are not measured yet.
CREATE TABLE listed_builds (
    branch   TEXT NOT NULL REFERENCES branches,  -- whose order it is
    position INTEGER NOT NULL,                   -- from 1, oldest first
    build    TEXT NOT NULL,                      -- as listed: a commit's hash may be longer here
    PRIMARY KEY (branch, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE run_records (
    id                 INTEGER PRIMARY KEY,  -- the number by which users name it
    setup_id           INTEGER NOT NULL,     -- in setups
    build_id           INTEGER NOT NULL,     -- in build_records
    status             TEXT NOT NULL,        -- that of its primary capture
    excluded           INTEGER NOT NULL,     -- flag: the user set it aside
    pruned             INTEGER NOT NULL,     -- flag: its detail was dropped
    note               TEXT,                 -- why it was set aside
    captured_at        TEXT,                 -- when it ran, if anything said
    stored_at          TEXT NOT NULL,        -- when it was first ingested
    primary_capture_id INTEGER NOT NULL      -- the capture that gives it mode and status
) STRICT;
CREATE INDEX run_records_by_setup ON run_records (setup_id, build_id);
CREATE INDEX run_records_by_build ON run_records (build_id);

CREATE TABLE captures (
    id              INTEGER PRIMARY KEY,  -- what detail rows refer to
    run_id          INTEGER NOT NULL,     -- in runs
    format          TEXT NOT NULL,        -- what kind of file it was
    name            TEXT NOT NULL,        -- the file's path when it was ingested
    hash            TEXT NOT NULL,        -- XXH3-128 of its content, decompressed
    status          TEXT NOT NULL,        -- 'complete', 'incomplete' or 'failed'
    problem         TEXT,                 -- why it is not complete
    mode            TEXT NOT NULL,        -- how it was measured
    rank            INTEGER NOT NULL,     -- the highest in a run is primary; then the lowest hash
    clock_offset_ns INTEGER NOT NULL,     -- add to its times to reach the run's clock
    span_ns         INTEGER,              -- how long the recording took
    stream          TEXT NOT NULL,        -- the stream of frames that is measured
    has_startup     INTEGER NOT NULL,     -- flag: frame 0 is loading
    frames          INTEGER NOT NULL,     -- its rows in frames
    calls           INTEGER NOT NULL,     -- its rows in calls, before any pruning
    sequence_hash   TEXT,                 -- of its calls' numbers, functions and programs
    unmeasured      INTEGER NOT NULL      -- a bit for each column of calls that was 0 throughout
) STRICT;
CREATE INDEX captures_by_run ON captures (run_id);
CREATE INDEX captures_by_hash ON captures (hash);

CREATE TABLE tags (
    run_id INTEGER NOT NULL,  -- in runs
    key    TEXT NOT NULL,     -- such as 'kernel'
    value  TEXT NOT NULL,     -- free text
    PRIMARY KEY (run_id, key)
) STRICT, WITHOUT ROWID;

-- What was lost, skipped or doubted while a capture was read.
CREATE TABLE diagnostics (
    run_id     INTEGER NOT NULL,  -- in runs
    capture_id INTEGER NOT NULL,  -- in captures
    code       TEXT NOT NULL,     -- a fixed name for the kind of trouble
    count      INTEGER NOT NULL,  -- how often it happened
    detail     TEXT NOT NULL,     -- the first case, in words
    PRIMARY KEY (run_id, capture_id, code)
) STRICT, WITHOUT ROWID;

CREATE TABLE metrics (
    name   TEXT PRIMARY KEY,  -- as in measurements
    unit   TEXT NOT NULL,     -- such as 'ns', 'fps' or 'count'; '' if not known
    better TEXT NOT NULL,     -- 'lower', 'higher', or 'neither' for a condition such as a clock
    exact  INTEGER NOT NULL   -- flag: it has no noise, so any change is real
) STRICT, WITHOUT ROWID;

CREATE TABLE measurement_records (
    run_id     INTEGER NOT NULL,            -- in runs
    capture_id INTEGER NOT NULL,            -- the capture that gave it
    metric     TEXT NOT NULL,               -- in metrics
    value      REAL NOT NULL,               -- in the metric's unit
    chosen     INTEGER NOT NULL DEFAULT 1,  -- flag: no capture of higher rank gives this metric
    PRIMARY KEY (run_id, metric, capture_id)
) STRICT, WITHOUT ROWID;
