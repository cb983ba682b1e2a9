-- What traces say of shaders, each run's calls by shader, and compilers' statistics.

-- The source of each shader, once however many traces have it.
CREATE TABLE shaders (
    hash   text COLLATE "C" NOT NULL,  -- of its stage and source: 16 digits of XXH3
    stage  text COLLATE "C" NOT NULL,  -- such as 'vertex' or 'fragment'; 'binary' for a whole program
    source text COLLATE "C",           -- NULL if the trace does not have it
    PRIMARY KEY (hash)
);

-- The shaders that each program is linked from.
CREATE TABLE program_shaders (
    program_hash text COLLATE "C" NOT NULL,  -- a hash in program_bindings
    shader_hash  text COLLATE "C" NOT NULL,  -- a hash in shaders
    PRIMARY KEY (program_hash, shader_hash)
);
CREATE INDEX program_shaders_by_shader ON program_shaders (shader_hash);

-- The trace of a workload's version.
CREATE TABLE trace_records (
    id               bigint NOT NULL,            -- internal
    workload         text COLLATE "C" NOT NULL,  -- as in setups
    workload_version text COLLATE "C" NOT NULL,  -- as in setups
    name             text COLLATE "C" NOT NULL,  -- the file's path when it was ingested
    digest           text COLLATE "C" NOT NULL,  -- of all that is stored of it
    draws            bigint NOT NULL,            -- how many of its trace_calls are draws
    PRIMARY KEY (id)
);
CREATE UNIQUE INDEX traces_by_workload ON trace_records (workload, workload_version);

-- What a program's number stands for, from a call on.
CREATE TABLE binding_records (
    trace_id     bigint NOT NULL,   -- in trace_records
    program      bigint NOT NULL,   -- 0 for a pipeline
    from_call_no bigint NOT NULL,   -- the first call for which it holds
    hash         text COLLATE "C",  -- in program_shaders; NULL for no program
    is_link      bigint NOT NULL,   -- flag: that call links it
    PRIMARY KEY (trace_id, program, from_call_no)
);
CREATE INDEX bindings_by_hash ON binding_records (hash);

-- A trace's links, draws and dispatches.
CREATE TABLE trace_calls (
    trace_id  bigint NOT NULL,            -- in trace_records
    call_no   bigint NOT NULL,            -- its number
    function  text COLLATE "C" NOT NULL,  -- its name
    arguments text COLLATE "C" NOT NULL,  -- as apitrace prints them
    PRIMARY KEY (trace_id, call_no)
);

-- The trace that a run's calls were checked against.
CREATE TABLE trace_matches (
    run_id     bigint NOT NULL,            -- in runs
    capture_id bigint NOT NULL,            -- in captures
    digest     text COLLATE "C" NOT NULL,  -- as in trace_records
    problem    text COLLATE "C",           -- why it does not match; NULL if it is applied
    PRIMARY KEY (run_id, capture_id)
);

-- As call_summaries, for a run that a trace is applied to, with each shader apart.
CREATE TABLE shader_summaries (
    run_id               bigint NOT NULL,            -- in runs
    capture_id           bigint NOT NULL,            -- in captures
    function             text COLLATE "C" NOT NULL,  -- '' for all of a shader's calls
    program              bigint NOT NULL,            -- its number
    shader               text COLLATE "C" NOT NULL,  -- a hash in binding_records; '' for none
    first_frame          bigint NOT NULL,            -- in which the shader has any call
    last_frame           bigint NOT NULL,            -- the last of those
    calls                bigint NOT NULL,            -- from here on, as in call_summaries
    pixels               bigint,
    cpu_calls            bigint NOT NULL,
    cpu_ns               bigint,
    cpu_min_ns           bigint,
    cpu_max_ns           bigint,
    cpu_stddev_ns        float8,
    cpu_median_ns        float8,
    cpu_p90_ns           float8,
    cpu_p99_ns           float8,
    cpu_startup_ns       bigint,
    cpu_steady_calls     bigint NOT NULL,
    cpu_steady_median_ns float8,
    cpu_worst_frame      bigint,
    cpu_worst_call_no    bigint,
    gpu_calls            bigint NOT NULL,
    gpu_ns               bigint,
    gpu_min_ns           bigint,
    gpu_max_ns           bigint,
    gpu_stddev_ns        float8,
    gpu_median_ns        float8,
    gpu_p90_ns           float8,
    gpu_p99_ns           float8,
    gpu_startup_ns       bigint,
    gpu_steady_calls     bigint NOT NULL,
    gpu_steady_median_ns float8,
    gpu_worst_frame      bigint,
    gpu_worst_call_no    bigint,
    PRIMARY KEY (run_id, capture_id, program, function, shader)
);

-- As call_features, in the same way. A run that has these is fitted by them.
CREATE TABLE shader_features (
    run_id         bigint NOT NULL,            -- in runs
    capture_id     bigint NOT NULL,            -- in captures
    shader         text COLLATE "C" NOT NULL,  -- a hash in binding_records; '' for none
    shares_number  bigint NOT NULL,            -- flag: the trace has others under its program's number
    clock          text COLLATE "C" NOT NULL,  -- from here on, as in call_features
    phase          text COLLATE "C" NOT NULL,
    function       text COLLATE "C" NOT NULL,
    program        bigint NOT NULL,
    calls          bigint NOT NULL,
    share_pct      float8 NOT NULL,
    low_ns         float8 NOT NULL,
    high_ns        float8 NOT NULL,
    stretch_frames bigint,
    stretch1_ns    float8,
    stretch2_ns    float8,
    stretch3_ns    float8,
    stretch4_ns    float8,
    stretch5_ns    float8,
    stretch6_ns    float8,
    stretch7_ns    float8,
    stretch8_ns    float8,
    PRIMARY KEY (run_id, capture_id, clock, phase, function, program, shader)
);

-- The statistics that a compiler gave in one run.
CREATE TABLE statistic_names (
    run_id     bigint NOT NULL,            -- in runs
    capture_id bigint NOT NULL,            -- in captures
    slot       bigint NOT NULL,            -- from 0
    metric     text COLLATE "C" NOT NULL,  -- its name
    PRIMARY KEY (run_id, capture_id, slot)
);

-- Their values, eight to a row.
CREATE TABLE statistic_rows (
    run_id     bigint NOT NULL,            -- in runs
    capture_id bigint NOT NULL,            -- in captures
    shader     text COLLATE "C" NOT NULL,  -- a file, or a hash
    stage      text COLLATE "C" NOT NULL,  -- as the compiler names it
    origin     text COLLATE "C" NOT NULL,  -- where a hash comes from, or ''
    part       bigint NOT NULL,            -- the row has the slots from 8 times this
    value1     float8,                     -- a count, or bytes; NULL if the shader has none
    value2     float8,
    value3     float8,
    value4     float8,
    value5     float8,
    value6     float8,
    value7     float8,
    value8     float8,
    PRIMARY KEY (run_id, capture_id, shader, stage, origin, part)
);

-- For calls: the hash of their program, if a trace gives it.
ALTER TABLE series_records ADD COLUMN shader text COLLATE "C";
