-- Steps in functions and programs, and shifts of a whole device. docs/statistics.md defines them.

-- A replay's costliest pairs of function and program, and costliest functions, on each clock.
CREATE TABLE call_features (
    run_id         bigint NOT NULL,            -- in runs
    capture_id     bigint NOT NULL,            -- in captures
    clock          text COLLATE "C" NOT NULL,  -- 'cpu' or 'gpu'
    phase          text COLLATE "C" NOT NULL,  -- 'steady' for after frame 0, or 'start-up'
    function       text COLLATE "C" NOT NULL,  -- its name
    program        bigint NOT NULL,            -- -1 for a whole function
    calls          bigint NOT NULL,            -- how many have a time in that phase
    share_pct      float8 NOT NULL,            -- of the time of all calls in that phase
    low_ns         float8 NOT NULL,            -- geometric mean of the faster half; in start-up, of all
    high_ns        float8 NOT NULL,            -- that of the slower half; in start-up, the plain mean
    stretch_frames bigint,                     -- how many frames a stretch has
    stretch1_ns    float8,                     -- the geometric mean in each stretch that has enough calls
    stretch2_ns    float8,
    stretch3_ns    float8,
    stretch4_ns    float8,
    stretch5_ns    float8,
    stretch6_ns    float8,
    stretch7_ns    float8,
    stretch8_ns    float8,
    PRIMARY KEY (run_id, capture_id, clock, phase, function, program)
);

-- The calls after frame 0 that took far longer than others of their function and program.
CREATE TABLE stalls (
    run_id      bigint NOT NULL,            -- in runs
    capture_id  bigint NOT NULL,            -- in captures
    position    bigint NOT NULL,            -- from 0; on each clock the most severe come first
    clock       text COLLATE "C" NOT NULL,  -- 'cpu' or 'gpu'
    frame       bigint NOT NULL,            -- from 0
    call_no     bigint NOT NULL,            -- its number in the trace
    function    text COLLATE "C" NOT NULL,  -- its name
    program     bigint NOT NULL,            -- the bound program; 0 for none
    duration_ns bigint NOT NULL,            -- how long it took
    usual_ns    float8 NOT NULL,            -- the median of its function and program
    calls       bigint NOT NULL,            -- how many calls that is of
    severity    float8 NOT NULL,            -- its excess, over the least that makes a stall
    PRIMARY KEY (run_id, capture_id, position)
);

-- These four say whose calls a series is of, and are NULL for a run's total.
ALTER TABLE series_records ADD COLUMN function text COLLATE "C";
ALTER TABLE series_records ADD COLUMN program bigint;
ALTER TABLE series_records ADD COLUMN clock text COLLATE "C";
ALTER TABLE series_records ADD COLUMN phase text COLLATE "C";
-- A flag: it speaks for its setup in the series of the whole device.
ALTER TABLE series_records ADD COLUMN leads bigint NOT NULL DEFAULT 0;

-- For a step in calls: its share of the time of all calls on that clock and in that phase.
ALTER TABLE steps ADD COLUMN share_pct float8;
-- For a step in calls: the chance of such a step at that build in noise alone.
ALTER TABLE steps ADD COLUMN p_value float8;

-- An event is of one setup, or of a whole device.
ALTER TABLE events ALTER COLUMN setup_id DROP NOT NULL;
ALTER TABLE events ADD COLUMN device text COLLATE "C";
