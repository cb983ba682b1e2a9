-- What is known about each run. Users read these tables through the views in schema/views/.
-- Times of day are UTC text, such as 2024-03-05T09:15:00Z. A flag is 0 or 1.

CREATE TABLE id_sequences (
    name    text COLLATE "C" PRIMARY KEY,  -- 'run' or 'capture'
    next_id bigint NOT NULL                -- only grows, so that a deleted run's id is never used again
);
INSERT INTO id_sequences VALUES ('run', 1), ('capture', 1);

-- Texts that large tables repeat.
CREATE TABLE names (
    id   bigint PRIMARY KEY,               -- what columns named *_id in those tables hold
    name text COLLATE "C" NOT NULL UNIQUE  -- a metric, source, engine, process or function
);

-- Runs are comparable when they share one of these.
CREATE TABLE setups (
    id               bigint PRIMARY KEY,         -- internal
    device           text COLLATE "C" NOT NULL,  -- a machine, or machine/guest
    workload         text COLLATE "C" NOT NULL,  -- a trace, game or benchmark
    workload_version text COLLATE "C" NOT NULL,  -- changes when a trace is recorded again
    variant          text COLLATE "C" NOT NULL,  -- the user's label for other settings
    mode             text COLLATE "C" NOT NULL,  -- how it was measured
    UNIQUE (device, workload, workload_version, variant, mode)
);

CREATE TABLE branches (
    branch        text COLLATE "C" PRIMARY KEY,  -- its name
    ordering      text COLLATE "C" NOT NULL,     -- 'version', 'time' or 'list'
    parent_branch text COLLATE "C",              -- the branch that it starts from
    parent_build  text COLLATE "C"               -- the build there that it starts from
);

CREATE TABLE build_records (
    id       bigint PRIMARY KEY,                             -- grows in the order builds were first seen
    branch   text COLLATE "C" NOT NULL REFERENCES branches,  -- where it belongs
    build    text COLLATE "C" NOT NULL,                      -- its name
    position bigint,                                         -- from 1; NULL keeps it out of every series
    built_at text COLLATE "C",                               -- when it was built, if the user said
    UNIQUE (branch, build)
);
CREATE INDEX build_records_by_position ON build_records (branch, position);

-- The order that the user gave, with the builds that are not measured yet.
CREATE TABLE listed_builds (
    branch   text COLLATE "C" NOT NULL REFERENCES branches,  -- whose order it is
    position bigint NOT NULL,                                -- from 1, oldest first
    build    text COLLATE "C" NOT NULL,                      -- as listed: a commit's hash may be longer here
    PRIMARY KEY (branch, position)
);

CREATE TABLE run_records (
    id                 bigint PRIMARY KEY,         -- the number by which users name it
    setup_id           bigint NOT NULL,            -- in setups
    build_id           bigint NOT NULL,            -- in build_records
    status             text COLLATE "C" NOT NULL,  -- that of its primary capture
    excluded           bigint NOT NULL,            -- flag: the user set it aside
    pruned             bigint NOT NULL,            -- flag: its detail was dropped
    note               text COLLATE "C",           -- why it was set aside
    captured_at        text COLLATE "C",           -- when it ran, if anything said
    stored_at          text COLLATE "C" NOT NULL,  -- when it was first ingested
    primary_capture_id bigint NOT NULL             -- the capture that gives it mode and status
);
CREATE INDEX run_records_by_setup ON run_records (setup_id, build_id);
CREATE INDEX run_records_by_build ON run_records (build_id);

CREATE TABLE captures (
    id              bigint PRIMARY KEY,         -- what detail rows refer to
    run_id          bigint NOT NULL,            -- in runs
    format          text COLLATE "C" NOT NULL,  -- what kind of file it was
    name            text COLLATE "C" NOT NULL,  -- the file's path when it was ingested
    hash            text COLLATE "C" NOT NULL,  -- XXH3-128 of its content, decompressed
    status          text COLLATE "C" NOT NULL,  -- 'complete', 'incomplete' or 'failed'
    problem         text COLLATE "C",           -- why it is not complete
    mode            text COLLATE "C" NOT NULL,  -- how it was measured
    rank            bigint NOT NULL,            -- the highest in a run is primary; then the lowest hash
    clock_offset_ns bigint NOT NULL,            -- add to its times to reach the run's clock
    span_ns         bigint,                     -- how long the recording took
    stream          text COLLATE "C" NOT NULL,  -- the stream of frames that is measured
    has_startup     bigint NOT NULL,            -- flag: frame 0 is loading
    frames          bigint NOT NULL,            -- its rows in frames
    calls           bigint NOT NULL,            -- its rows in calls, before any pruning
    sequence_hash   text COLLATE "C",           -- of its calls' numbers, functions and programs
    unmeasured      bigint NOT NULL             -- a bit for each column of calls that was 0 throughout
);
CREATE INDEX captures_by_run ON captures (run_id);
CREATE INDEX captures_by_hash ON captures (hash);

CREATE TABLE tags (
    run_id bigint NOT NULL,            -- in runs
    key    text COLLATE "C" NOT NULL,  -- such as 'kernel'
    value  text COLLATE "C" NOT NULL,  -- free text
    PRIMARY KEY (run_id, key)
);

-- What was lost, skipped or doubted while a capture was read.
CREATE TABLE diagnostics (
    run_id     bigint NOT NULL,            -- in runs
    capture_id bigint NOT NULL,            -- in captures
    code       text COLLATE "C" NOT NULL,  -- a fixed name for the kind of trouble
    count      bigint NOT NULL,            -- how often it happened
    detail     text COLLATE "C" NOT NULL,  -- the first case, in words
    PRIMARY KEY (run_id, capture_id, code)
);

CREATE TABLE metrics (
    name   text COLLATE "C" PRIMARY KEY,  -- as in measurements
    unit   text COLLATE "C" NOT NULL,     -- such as 'ns', 'fps' or 'count'; '' if not known
    better text COLLATE "C" NOT NULL,     -- 'lower', 'higher', or 'neither' for a condition such as a clock
    exact  bigint NOT NULL                -- flag: it has no noise, so any change is real
);

CREATE TABLE measurement_records (
    run_id     bigint NOT NULL,            -- in runs
    capture_id bigint NOT NULL,            -- the capture that gave it
    metric     text COLLATE "C" NOT NULL,  -- in metrics
    value      float8 NOT NULL,            -- in the metric's unit
    chosen     bigint NOT NULL DEFAULT 1,  -- flag: no capture of higher rank gives this metric
    PRIMARY KEY (run_id, metric, capture_id)
);
