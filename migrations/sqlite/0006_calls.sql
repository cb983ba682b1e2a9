-- Steps in functions and programs, and shifts of a whole device. docs/statistics.md defines them.

-- A replay's costliest pairs of function and program, and costliest functions, on each clock.
CREATE TABLE call_features (
    run_id         INTEGER NOT NULL,  -- in runs
    capture_id     INTEGER NOT NULL,  -- in captures
    clock          TEXT NOT NULL,     -- 'cpu' or 'gpu'
    phase          TEXT NOT NULL,     -- 'steady' for after frame 0, or 'start-up'
    function       TEXT NOT NULL,     -- its name
    program        INTEGER NOT NULL,  -- -1 for a whole function
    calls          INTEGER NOT NULL,  -- how many have a time in that phase
    share_pct      REAL NOT NULL,     -- of the time of all calls in that phase
    low_ns         REAL NOT NULL,     -- geometric mean of the faster half; in start-up, of all
    high_ns        REAL NOT NULL,     -- that of the slower half; in start-up, the plain mean
    stretch_frames INTEGER,           -- how many frames a stretch has
    stretch1_ns    REAL,              -- the geometric mean in each stretch that has enough calls
    stretch2_ns    REAL,
    stretch3_ns    REAL,
    stretch4_ns    REAL,
    stretch5_ns    REAL,
    stretch6_ns    REAL,
    stretch7_ns    REAL,
    stretch8_ns    REAL,
    PRIMARY KEY (run_id, capture_id, clock, phase, function, program)
) STRICT, WITHOUT ROWID;

-- The calls after frame 0 that took far longer than others of their function and program.
CREATE TABLE stalls (
    run_id      INTEGER NOT NULL,  -- in runs
    capture_id  INTEGER NOT NULL,  -- in captures
    position    INTEGER NOT NULL,  -- from 0; on each clock the most severe come first
    clock       TEXT NOT NULL,     -- 'cpu' or 'gpu'
    frame       INTEGER NOT NULL,  -- from 0
    call_no     INTEGER NOT NULL,  -- its number in the trace
    function    TEXT NOT NULL,     -- its name
    program     INTEGER NOT NULL,  -- the bound program; 0 for none
    duration_ns INTEGER NOT NULL,  -- how long it took
    usual_ns    REAL NOT NULL,     -- the median of its function and program
    calls       INTEGER NOT NULL,  -- how many calls that is of
    severity    REAL NOT NULL,     -- its excess, over the least that makes a stall
    PRIMARY KEY (run_id, capture_id, position)
) STRICT, WITHOUT ROWID;

-- These four say whose calls a series is of, and are NULL for a run's total.
ALTER TABLE series_records ADD COLUMN function TEXT;
ALTER TABLE series_records ADD COLUMN program INTEGER;
ALTER TABLE series_records ADD COLUMN clock TEXT;
ALTER TABLE series_records ADD COLUMN phase TEXT;
-- A flag: it speaks for its setup in the series of the whole device.
ALTER TABLE series_records ADD COLUMN leads INTEGER NOT NULL DEFAULT 0;

-- For a step in calls: its share of the time of all calls on that clock and in that phase.
ALTER TABLE steps ADD COLUMN share_pct REAL;
-- For a step in calls: the chance of such a step at that build in noise alone.
ALTER TABLE steps ADD COLUMN p_value REAL;

-- An event is of one setup, or of a whole device.
CREATE TEMPORARY TABLE old_events AS SELECT * FROM events;
DROP TABLE events;
CREATE TABLE events (
    id             INTEGER PRIMARY KEY,  -- the number by which users name it
    setup_id       INTEGER,              -- in setups; NULL for a whole device
    branch         TEXT NOT NULL,        -- in branches
    direction      TEXT NOT NULL,        -- 'worse' or 'better'
    build          TEXT NOT NULL,        -- where its leading step was last seen
    previous_build TEXT NOT NULL,        -- the build before that
    state          TEXT NOT NULL,        -- 'new', 'investigating', 'accepted' or 'dismissed'
    note           TEXT,                 -- the user's
    bug            TEXT,                 -- a link to a bug report
    device         TEXT                  -- NULL for an event of one setup
) STRICT;
INSERT INTO events SELECT *, NULL FROM old_events;
DROP TABLE old_events;
CREATE INDEX events_by_setup ON events (setup_id, branch);
