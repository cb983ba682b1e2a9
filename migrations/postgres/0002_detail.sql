-- What captures hold. The run leads every key, so that a run is dropped or moved as a unit.

CREATE TABLE frames (
    run_id      bigint NOT NULL,            -- in runs
    capture_id  bigint NOT NULL,            -- in captures
    stream      text COLLATE "C" NOT NULL,  -- the process and swap chain; '' where there is only one
    frame       bigint NOT NULL,            -- from 0 in each stream
    partial     bigint NOT NULL,            -- flag: what followed the last swap
    impossible  bigint NOT NULL,            -- flag: it reports a time that cannot be, and is in no summary
    start_ns    bigint,                     -- on the capture's clock
    duration_ns bigint,                     -- wall time
    cpu_ns      bigint,                     -- the sum over its calls, or as reported
    gpu_ns      bigint,                     -- the same
    calls       bigint,                     -- how many are listed
    draws       bigint,                     -- how many of those draw
    pixels      bigint,                     -- samples that passed
    PRIMARY KEY (run_id, capture_id, stream, frame)
);

-- One row for each function and program, each whole function, and each whole program.
-- Impossible times are left out. Percentiles are exact up to 256 calls and within 0.4% beyond.
CREATE TABLE call_summaries (
    run_id               bigint NOT NULL,            -- in runs
    capture_id           bigint NOT NULL,            -- in captures
    function             text COLLATE "C" NOT NULL,  -- '' for a whole program
    program              bigint NOT NULL,            -- -1 for a whole function
    calls                bigint NOT NULL,            -- how many are listed
    pixels               bigint,                     -- samples that passed
    cpu_calls            bigint NOT NULL,            -- how many have a CPU time
    cpu_ns               bigint,                     -- their total
    cpu_min_ns           bigint,                     -- the shortest
    cpu_max_ns           bigint,                     -- the longest
    cpu_stddev_ns        float8,                     -- sample standard deviation
    cpu_median_ns        float8,                     -- 50th percentile
    cpu_p90_ns           float8,                     -- 90th percentile
    cpu_p99_ns           float8,                     -- 99th percentile
    cpu_startup_ns       bigint,                     -- their total in frame 0
    cpu_steady_calls     bigint NOT NULL,            -- how many came after frame 0
    cpu_steady_median_ns float8,                     -- the median of those
    cpu_worst_frame      bigint,                     -- the frame of the longest
    cpu_worst_call_no    bigint,                     -- its call number
    gpu_calls            bigint NOT NULL,            -- the same thirteen for GPU time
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
    PRIMARY KEY (run_id, capture_id, program, function)
);

CREATE TABLE counter_stats (
    run_id     bigint NOT NULL,            -- in runs
    capture_id bigint NOT NULL,            -- in captures
    metric     text COLLATE "C" NOT NULL,  -- as glretrace names it
    scope      text COLLATE "C" NOT NULL,  -- read for each 'frame' or each 'call'
    readings   bigint NOT NULL,            -- how many have a value
    total      float8 NOT NULL,            -- in the counter's own unit, as are the next three
    mean       float8 NOT NULL,            -- total over readings
    min        float8 NOT NULL,            -- the least
    max        float8 NOT NULL,            -- the greatest
    PRIMARY KEY (run_id, capture_id, metric, scope)
);

-- What each capture wrote to each table, so that loss and damage can be told. Measurements have none.
CREATE TABLE checksums (
    run_id     bigint NOT NULL,            -- in runs
    capture_id bigint NOT NULL,            -- in captures
    relation   text COLLATE "C" NOT NULL,  -- the table, or 'calls'
    detail     bigint NOT NULL,            -- flag: pruning drops those rows, and this one
    row_count  bigint NOT NULL,            -- how many rows; a row of calls holds many calls
    checksum   bigint NOT NULL,            -- see schema/checksum.c
    PRIMARY KEY (run_id, capture_id, relation)
);

CREATE TABLE counter_records (
    run_id     bigint NOT NULL,  -- in runs
    capture_id bigint NOT NULL,  -- in captures
    position   bigint NOT NULL,  -- from 0, in the capture's order
    frame      bigint NOT NULL,  -- as in frames
    call_no    bigint,           -- NULL for a whole frame's reading
    metric_id  bigint NOT NULL,  -- in names
    value      float8 NOT NULL   -- in the counter's own unit
) PARTITION BY RANGE (run_id);

CREATE TABLE sample_records (
    run_id      bigint NOT NULL,  -- in runs
    capture_id  bigint NOT NULL,  -- in captures
    position    bigint NOT NULL,  -- from 0, in the capture's order
    metric_id   bigint NOT NULL,  -- in names
    source_id   bigint NOT NULL,  -- in names: the engine, tile, GPU or process
    time_ns     bigint,           -- the start of its interval, on the capture's clock
    duration_ns bigint,           -- how long the value held
    value       float8 NOT NULL   -- in the unit that ends the metric's name
) PARTITION BY RANGE (run_id);

-- The calls of a frame, or of part of a long one. An array is NULL if it would hold only NULLs.
CREATE TABLE call_arrays (
    run_id       bigint NOT NULL,                    -- in runs
    capture_id   bigint NOT NULL,                    -- in captures
    frame        bigint NOT NULL,                    -- as in frames
    first_call   bigint NOT NULL,                    -- the position of its first call, from 0
    call_no      bigint[] COMPRESSION lz4 NOT NULL,  -- from here on, as in the view calls
    function_id  integer[] COMPRESSION lz4 NOT NULL, -- in names
    program      bigint[] COMPRESSION lz4 NOT NULL,
    cpu_start_ns bigint[] COMPRESSION lz4,
    cpu_ns       bigint[] COMPRESSION lz4,
    gpu_start_ns bigint[] COMPRESSION lz4,
    gpu_ns       bigint[] COMPRESSION lz4,
    pixels       bigint[] COMPRESSION lz4,
    vsize_bytes  bigint[] COMPRESSION lz4,
    vsize_change_bytes bigint[] COMPRESSION lz4,
    rss_pages    bigint[] COMPRESSION lz4,
    rss_change_pages bigint[] COMPRESSION lz4
) PARTITION BY RANGE (run_id);

CREATE VIEW calls AS
SELECT run_id, capture_id, position, frame, call_no, names.name AS function, program,
       cpu_start_ns, cpu_ns, gpu_start_ns, gpu_ns, pixels,
       vsize_bytes, vsize_change_bytes, rss_pages, rss_change_pages
FROM (
    SELECT run_id, capture_id, frame,
           generate_series(first_call, first_call + cardinality(call_no) - 1) AS position,
           unnest(call_no) AS call_no, unnest(function_id) AS function_id,
           unnest(program) AS program,
           unnest(cpu_start_ns) AS cpu_start_ns, unnest(cpu_ns) AS cpu_ns,
           unnest(gpu_start_ns) AS gpu_start_ns, unnest(gpu_ns) AS gpu_ns,
           unnest(pixels) AS pixels,
           unnest(vsize_bytes) AS vsize_bytes, unnest(vsize_change_bytes) AS vsize_change_bytes,
           unnest(rss_pages) AS rss_pages, unnest(rss_change_pages) AS rss_change_pages
    FROM call_arrays AS a
    WHERE EXISTS (SELECT FROM captures AS c WHERE c.run_id = a.run_id AND c.id = a.capture_id)
) AS unpacked
LEFT JOIN names ON names.id = function_id;

-- One row. A shard is a database with these same tables, of which it fills only the partitioned.
CREATE TABLE warehouse (
    id            text NOT NULL,  -- random; a shard has its coordinator's
    shard         text,           -- the name of this shard; NULL on a coordinator
    runs_in_range bigint          -- how many ids a range on a shard spans; set with the first shard
);
INSERT INTO warehouse (id) VALUES (gen_random_uuid());

CREATE TABLE shards (
    name        text COLLATE "C" PRIMARY KEY,  -- also that of its foreign server, which has its address
    schema_name text NOT NULL,                 -- where its tables are
    paused      bigint NOT NULL DEFAULT 0      -- flag: it is given no new runs
);

-- The ranges of run ids for which the partitioned tables have a partition, named TABLE_FIRSTRUN.
CREATE TABLE run_ranges (
    first_run bigint PRIMARY KEY,                 -- the first id in it
    end_run   bigint NOT NULL,                    -- the first id after it
    shard     text COLLATE "C" REFERENCES shards  -- where its rows are; NULL for this database
);
