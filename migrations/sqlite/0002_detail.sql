-- What captures hold. The run leads every key, so that a run is dropped or moved as a unit.

CREATE TABLE frames (
    run_id      INTEGER NOT NULL,  -- in runs
    capture_id  INTEGER NOT NULL,  -- in captures
    stream      TEXT NOT NULL,     -- the process and swap chain; '' where there is only one
    frame       INTEGER NOT NULL,  -- from 0 in each stream
    partial     INTEGER NOT NULL,  -- flag: what followed the last swap
    impossible  INTEGER NOT NULL,  -- flag: it reports a time that cannot be, and is in no summary
    start_ns    INTEGER,           -- on the capture's clock
    duration_ns INTEGER,           -- wall time
    cpu_ns      INTEGER,           -- the sum over its calls, or as reported
    gpu_ns      INTEGER,           -- the same
    calls       INTEGER,           -- how many are listed
    draws       INTEGER,           -- how many of those draw
    pixels      INTEGER,           -- samples that passed
    PRIMARY KEY (run_id, capture_id, stream, frame)
) STRICT, WITHOUT ROWID;

-- One row for each function and program, each whole function, and each whole program.
-- Impossible times are left out. Percentiles are exact up to 256 calls and within 0.4% beyond.
CREATE TABLE call_summaries (
    run_id               INTEGER NOT NULL,  -- in runs
    capture_id           INTEGER NOT NULL,  -- in captures
    function             TEXT NOT NULL,     -- '' for a whole program
    program              INTEGER NOT NULL,  -- -1 for a whole function
    calls                INTEGER NOT NULL,  -- how many are listed
    pixels               INTEGER,           -- samples that passed
    cpu_calls            INTEGER NOT NULL,  -- how many have a CPU time
    cpu_ns               INTEGER,           -- their total
    cpu_min_ns           INTEGER,           -- the shortest
    cpu_max_ns           INTEGER,           -- the longest
    cpu_stddev_ns        REAL,              -- sample standard deviation
    cpu_median_ns        REAL,              -- 50th percentile
    cpu_p90_ns           REAL,              -- 90th percentile
    cpu_p99_ns           REAL,              -- 99th percentile
    cpu_startup_ns       INTEGER,           -- their total in frame 0
    cpu_steady_calls     INTEGER NOT NULL,  -- how many came after frame 0
    cpu_steady_median_ns REAL,              -- the median of those
    cpu_worst_frame      INTEGER,           -- the frame of the longest
    cpu_worst_call_no    INTEGER,           -- its call number
    gpu_calls            INTEGER NOT NULL,  -- the same thirteen for GPU time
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
    PRIMARY KEY (run_id, capture_id, program, function)
) STRICT, WITHOUT ROWID;

CREATE TABLE counter_stats (
    run_id     INTEGER NOT NULL,  -- in runs
    capture_id INTEGER NOT NULL,  -- in captures
    metric     TEXT NOT NULL,     -- as glretrace names it
    scope      TEXT NOT NULL,     -- read for each 'frame' or each 'call'
    readings   INTEGER NOT NULL,  -- how many have a value
    total      REAL NOT NULL,     -- in the counter's own unit, as are the next three
    mean       REAL NOT NULL,     -- total over readings
    min        REAL NOT NULL,     -- the least
    max        REAL NOT NULL,     -- the greatest
    PRIMARY KEY (run_id, capture_id, metric, scope)
) STRICT, WITHOUT ROWID;

-- What each capture wrote to each table, so that loss and damage can be told. Measurements have none.
CREATE TABLE checksums (
    run_id     INTEGER NOT NULL,  -- in runs
    capture_id INTEGER NOT NULL,  -- in captures
    relation   TEXT NOT NULL,     -- the table, or 'calls'
    detail     INTEGER NOT NULL,  -- flag: pruning drops those rows, and this one
    row_count  INTEGER NOT NULL,  -- how many rows; a row of calls holds many calls
    checksum   INTEGER NOT NULL,  -- see schema/checksum.c
    PRIMARY KEY (run_id, capture_id, relation)
) STRICT, WITHOUT ROWID;

CREATE TABLE counter_records (
    run_id     INTEGER NOT NULL,  -- in runs
    capture_id INTEGER NOT NULL,  -- in captures
    position   INTEGER NOT NULL,  -- from 0, in the capture's order
    frame      INTEGER NOT NULL,  -- as in frames
    call_no    INTEGER,           -- NULL for a whole frame's reading
    metric_id  INTEGER NOT NULL,  -- in names
    value      REAL NOT NULL,     -- in the counter's own unit
    PRIMARY KEY (run_id, capture_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE sample_records (
    run_id      INTEGER NOT NULL,  -- in runs
    capture_id  INTEGER NOT NULL,  -- in captures
    position    INTEGER NOT NULL,  -- from 0, in the capture's order
    metric_id   INTEGER NOT NULL,  -- in names
    source_id   INTEGER NOT NULL,  -- in names: the engine, tile, GPU or process
    time_ns     INTEGER,           -- the start of its interval, on the capture's clock
    duration_ns INTEGER,           -- how long the value held
    value       REAL NOT NULL,     -- in the unit that ends the metric's name
    PRIMARY KEY (run_id, capture_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE call_blocks (
    run_id      INTEGER NOT NULL,  -- in runs
    capture_id  INTEGER NOT NULL,  -- in captures
    first_call  INTEGER NOT NULL,  -- the position of its first call, from 0
    calls       INTEGER NOT NULL,  -- how many it holds
    first_frame INTEGER NOT NULL,  -- of its first call
    last_frame  INTEGER NOT NULL,  -- of its last call
    packed      BLOB NOT NULL      -- see schema/record/call_codec.c
) STRICT;
CREATE UNIQUE INDEX call_blocks_by_run ON call_blocks (run_id, first_call, first_frame, last_frame);

-- Its columns are declared in schema/sqlite/calls_table.sql.
CREATE VIRTUAL TABLE calls USING framehouse_calls;
