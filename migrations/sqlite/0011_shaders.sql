-- What traces say of shaders, each run's calls by shader, and compilers' statistics.

-- The source of each shader, once however many traces have it.
CREATE TABLE shaders (
    hash   TEXT NOT NULL,  -- of its stage and source: 16 digits of XXH3
    stage  TEXT NOT NULL,  -- such as 'vertex' or 'fragment'; 'binary' for a whole program
    source TEXT,           -- NULL if the trace does not have it
    PRIMARY KEY (hash)
) STRICT;

-- The shaders that each program is linked from.
CREATE TABLE program_shaders (
    program_hash TEXT NOT NULL,  -- a hash in program_bindings
    shader_hash  TEXT NOT NULL,  -- a hash in shaders
    PRIMARY KEY (program_hash, shader_hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX program_shaders_by_shader ON program_shaders (shader_hash);

-- The trace of a workload's version.
CREATE TABLE trace_records (
    id               INTEGER NOT NULL,  -- internal
    workload         TEXT NOT NULL,     -- as in setups
    workload_version TEXT NOT NULL,     -- as in setups
    name             TEXT NOT NULL,     -- the file's path when it was ingested
    digest           TEXT NOT NULL,     -- of all that is stored of it
    draws            INTEGER NOT NULL,  -- how many of its trace_calls are draws
    PRIMARY KEY (id)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX traces_by_workload ON trace_records (workload, workload_version);

-- What a program's number stands for, from a call on.
CREATE TABLE binding_records (
    trace_id     INTEGER NOT NULL,  -- in trace_records
    program      INTEGER NOT NULL,  -- 0 for a pipeline
    from_call_no INTEGER NOT NULL,  -- the first call for which it holds
    hash         TEXT,              -- in program_shaders; NULL for no program
    is_link      INTEGER NOT NULL,  -- flag: that call links it
    PRIMARY KEY (trace_id, program, from_call_no)
) STRICT, WITHOUT ROWID;
CREATE INDEX bindings_by_hash ON binding_records (hash);

-- A trace's links, draws and dispatches.
CREATE TABLE trace_calls (
    trace_id  INTEGER NOT NULL,  -- in trace_records
    call_no   INTEGER NOT NULL,  -- its number
    function  TEXT NOT NULL,     -- its name
    arguments TEXT NOT NULL,     -- as apitrace prints them
    PRIMARY KEY (trace_id, call_no)
) STRICT, WITHOUT ROWID;

-- The trace that a run's calls were checked against.
CREATE TABLE trace_matches (
    run_id     INTEGER NOT NULL,  -- in runs
    capture_id INTEGER NOT NULL,  -- in captures
    digest     TEXT NOT NULL,     -- as in trace_records
    problem    TEXT,              -- why it does not match; NULL if it is applied
    PRIMARY KEY (run_id, capture_id)
) STRICT, WITHOUT ROWID;

-- As call_summaries, for a run that a trace is applied to, with each shader apart.
CREATE TABLE shader_summaries (
    run_id               INTEGER NOT NULL,  -- in runs
    capture_id           INTEGER NOT NULL,  -- in captures
    function             TEXT NOT NULL,     -- '' for all of a shader's calls
    program              INTEGER NOT NULL,  -- its number
    shader               TEXT NOT NULL,     -- a hash in binding_records; '' for none
    first_frame          INTEGER NOT NULL,  -- in which the shader has any call
    last_frame           INTEGER NOT NULL,  -- the last of those
    calls                INTEGER NOT NULL,  -- from here on, as in call_summaries
    pixels               INTEGER,
    cpu_calls            INTEGER NOT NULL,
    cpu_ns               INTEGER,
    cpu_min_ns           INTEGER,
    cpu_max_ns           INTEGER,
    cpu_stddev_ns        REAL,
    cpu_median_ns        REAL,
    cpu_p90_ns           REAL,
    cpu_p99_ns           REAL,
    cpu_startup_ns       INTEGER,
    cpu_steady_calls     INTEGER NOT NULL,
    cpu_steady_median_ns REAL,
    cpu_worst_frame      INTEGER,
    cpu_worst_call_no    INTEGER,
    gpu_calls            INTEGER NOT NULL,
    gpu_ns               INTEGER,
    gpu_min_ns           INTEGER,
    gpu_max_ns           INTEGER,
    gpu_stddev_ns        REAL,
    gpu_median_ns        REAL,
    gpu_p90_ns           REAL,
    gpu_p99_ns           REAL,
    gpu_startup_ns       INTEGER,
    gpu_steady_calls     INTEGER NOT NULL,
    gpu_steady_median_ns REAL,
    gpu_worst_frame      INTEGER,
    gpu_worst_call_no    INTEGER,
    PRIMARY KEY (run_id, capture_id, program, function, shader)
) STRICT, WITHOUT ROWID;

-- As call_features, in the same way. A run that has these is fitted by them.
CREATE TABLE shader_features (
    run_id         INTEGER NOT NULL,  -- in runs
    capture_id     INTEGER NOT NULL,  -- in captures
    shader         TEXT NOT NULL,     -- a hash in binding_records; '' for none
    shares_number  INTEGER NOT NULL,  -- flag: the trace has others under its program's number
    clock          TEXT NOT NULL,     -- from here on, as in call_features
    phase          TEXT NOT NULL,
    function       TEXT NOT NULL,
    program        INTEGER NOT NULL,
    calls          INTEGER NOT NULL,
    share_pct      REAL NOT NULL,
    low_ns         REAL NOT NULL,
    high_ns        REAL NOT NULL,
    stretch_frames INTEGER,
    stretch1_ns    REAL,
    stretch2_ns    REAL,
    stretch3_ns    REAL,
    stretch4_ns    REAL,
    stretch5_ns    REAL,
    stretch6_ns    REAL,
    stretch7_ns    REAL,
    stretch8_ns    REAL,
    PRIMARY KEY (run_id, capture_id, clock, phase, function, program, shader)
) STRICT, WITHOUT ROWID;

-- The statistics that a compiler gave in one run.
CREATE TABLE statistic_names (
    run_id     INTEGER NOT NULL,  -- in runs
    capture_id INTEGER NOT NULL,  -- in captures
    slot       INTEGER NOT NULL,  -- from 0
    metric     TEXT NOT NULL,     -- its name
    PRIMARY KEY (run_id, capture_id, slot)
) STRICT, WITHOUT ROWID;

-- Their values, eight to a row.
CREATE TABLE statistic_rows (
    run_id     INTEGER NOT NULL,  -- in runs
    capture_id INTEGER NOT NULL,  -- in captures
    shader     TEXT NOT NULL,     -- a file, or a hash
    stage      TEXT NOT NULL,     -- as the compiler names it
    origin     TEXT NOT NULL,     -- where a hash comes from, or ''
    part       INTEGER NOT NULL,  -- the row has the slots from 8 times this
    value1     REAL,              -- a count, or bytes; NULL if the shader has none
    value2     REAL,
    value3     REAL,
    value4     REAL,
    value5     REAL,
    value6     REAL,
    value7     REAL,
    value8     REAL,
    PRIMARY KEY (run_id, capture_id, shader, stage, origin, part)
) STRICT, WITHOUT ROWID;

-- For calls: the hash of their program, if a trace gives it.
ALTER TABLE series_records ADD COLUMN shader TEXT;
