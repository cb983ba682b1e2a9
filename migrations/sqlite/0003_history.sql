-- Series over builds. All but the policy and the events is derived, in the transaction that changes
-- a series' runs, labels, order or policy. docs/statistics.md defines the figures.

-- Of the rules that match a series, the last that says something decides it.
CREATE TABLE policy_rules (
    position      INTEGER PRIMARY KEY,  -- from 1
    device        TEXT,                 -- a pattern with * and ?; NULL matches all
    workload      TEXT,                 -- the same
    metric        TEXT,                 -- the same
    threshold_pct REAL,                 -- the least change that counts
    ignored       INTEGER,              -- flag: it has no changes and fails no check
    warmup_frames INTEGER,              -- frames left out of frame statistics
    better        TEXT,                 -- as in metrics
    unit          TEXT,                 -- as in metrics
    exact         INTEGER               -- as in metrics
) STRICT;

CREATE TABLE series_records (
    id            INTEGER PRIMARY KEY,  -- internal; changes with every fit
    setup_id      INTEGER NOT NULL,     -- in setups
    branch        TEXT NOT NULL,        -- in branches
    metric        TEXT NOT NULL,        -- in metrics
    threshold_pct REAL NOT NULL,        -- from the policy
    ignored       INTEGER NOT NULL,     -- flag, from the policy
    run_noise     REAL,                 -- deviation of log values among a build's runs
    build_noise   REAL,                 -- what builds add to that; NULL without enough history
    freedom       REAL,                 -- degrees of freedom of those two
    UNIQUE (setup_id, branch, metric)
) STRICT;

CREATE TABLE series_points (
    series_id     INTEGER NOT NULL,  -- in series_records
    build_id      INTEGER NOT NULL,  -- in build_records
    runs          INTEGER NOT NULL,  -- how many count
    value         REAL NOT NULL,     -- their median, in the metric's unit
    mean          REAL NOT NULL,     -- their geometric mean; arithmetic if any is not positive
    deviation     REAL,              -- their standard deviation over that mean
    level         REAL NOT NULL,     -- the median of up to 12 means since the last step, to here
    level_builds  INTEGER NOT NULL,  -- how many builds that covers
    base_build_id INTEGER,           -- the build before it in the series
    low_pct       REAL,              -- the 95% interval of the change from that build
    high_pct      REAL,              -- its upper end
    p_value       REAL,              -- of that change, on its own
    PRIMARY KEY (series_id, build_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE steps (
    series_id         INTEGER NOT NULL,  -- in series_records
    build_id          INTEGER NOT NULL,  -- the first build at the new level
    previous_build_id INTEGER NOT NULL,  -- the last at the old one
    base_value        REAL NOT NULL,     -- the old level, in the metric's unit
    value             REAL NOT NULL,     -- the new level
    clarity           REAL NOT NULL,     -- the step over the series' noise
    undone_build_id   INTEGER,           -- the first build that is back at the old level
    event_id          INTEGER NOT NULL,  -- in events
    PRIMARY KEY (series_id, build_id)
) STRICT, WITHOUT ROWID;

-- Steps of one setup, in one direction, at about one build. It outlives its steps, so that they find
-- it again when they move or return.
CREATE TABLE events (
    id             INTEGER PRIMARY KEY,  -- the number by which users name it
    setup_id       INTEGER NOT NULL,     -- in setups
    branch         TEXT NOT NULL,        -- in branches
    direction      TEXT NOT NULL,        -- 'worse' or 'better'
    build          TEXT NOT NULL,        -- where its clearest step was last seen
    previous_build TEXT NOT NULL,        -- the build before that
    state          TEXT NOT NULL,        -- 'new', 'investigating', 'accepted' or 'dismissed'
    note           TEXT,                 -- the user's
    bug            TEXT                  -- a link to a bug report
) STRICT;
CREATE INDEX events_by_setup ON events (setup_id, branch);
INSERT INTO id_sequences VALUES ('event', 1);

-- The captures whose frame statistics were computed with a warm-up from the policy.
CREATE TABLE warmups (
    capture_id INTEGER PRIMARY KEY,  -- in captures
    frames     INTEGER NOT NULL      -- how many were left out
) STRICT;
