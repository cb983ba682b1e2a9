-- Series over builds. All but the policy and the events is derived, in the transaction that changes
-- a series' runs, labels, order or policy. docs/statistics.md defines the figures.

-- Of the rules that match a series, the last that says something decides it.
CREATE TABLE policy_rules (
    position      bigint PRIMARY KEY,  -- from 1
    device        text COLLATE "C",    -- a pattern with * and ?; NULL matches all
    workload      text COLLATE "C",    -- the same
    metric        text COLLATE "C",    -- the same
    threshold_pct float8,              -- the least change that counts
    ignored       bigint,              -- flag: it has no changes and fails no check
    warmup_frames bigint,              -- frames left out of frame statistics
    better        text COLLATE "C",    -- as in metrics
    unit          text COLLATE "C",    -- as in metrics
    exact         bigint               -- as in metrics
);

CREATE TABLE series_records (
    id            bigint PRIMARY KEY,         -- internal; changes with every fit
    setup_id      bigint NOT NULL,            -- in setups
    branch        text COLLATE "C" NOT NULL,  -- in branches
    metric        text COLLATE "C" NOT NULL,  -- in metrics
    threshold_pct float8 NOT NULL,            -- from the policy
    ignored       bigint NOT NULL,            -- flag, from the policy
    run_noise     float8,                     -- deviation of log values among a build's runs
    build_noise   float8,                     -- what builds add to that; NULL without enough history
    freedom       float8,                     -- degrees of freedom of those two
    UNIQUE (setup_id, branch, metric)
);

CREATE TABLE series_points (
    series_id     bigint NOT NULL,  -- in series_records
    build_id      bigint NOT NULL,  -- in build_records
    runs          bigint NOT NULL,  -- how many count
    value         float8 NOT NULL,  -- their median, in the metric's unit
    mean          float8 NOT NULL,  -- their geometric mean; arithmetic if any is not positive
    deviation     float8,           -- their standard deviation over that mean
    level         float8 NOT NULL,  -- the median of up to 12 means since the last step, to here
    level_builds  bigint NOT NULL,  -- how many builds that covers
    base_build_id bigint,           -- the build before it in the series
    low_pct       float8,           -- the 95% interval of the change from that build
    high_pct      float8,           -- its upper end
    p_value       float8,           -- of that change, on its own
    PRIMARY KEY (series_id, build_id)
);

CREATE TABLE steps (
    series_id         bigint NOT NULL,  -- in series_records
    build_id          bigint NOT NULL,  -- the first build at the new level
    previous_build_id bigint NOT NULL,  -- the last at the old one
    base_value        float8 NOT NULL,  -- the old level, in the metric's unit
    value             float8 NOT NULL,  -- the new level
    clarity           float8 NOT NULL,  -- the step over the series' noise
    undone_build_id   bigint,           -- the first build that is back at the old level
    event_id          bigint NOT NULL,  -- in events
    PRIMARY KEY (series_id, build_id)
);

-- Steps of one setup, in one direction, at about one build. It outlives its steps, so that they find
-- it again when they move or return.
CREATE TABLE events (
    id             bigint PRIMARY KEY,         -- the number by which users name it
    setup_id       bigint NOT NULL,            -- in setups
    branch         text COLLATE "C" NOT NULL,  -- in branches
    direction      text COLLATE "C" NOT NULL,  -- 'worse' or 'better'
    build          text COLLATE "C" NOT NULL,  -- where its clearest step was last seen
    previous_build text COLLATE "C" NOT NULL,  -- the build before that
    state          text COLLATE "C" NOT NULL,  -- 'new', 'investigating', 'accepted' or 'dismissed'
    note           text COLLATE "C",           -- the user's
    bug            text COLLATE "C"            -- a link to a bug report
);
CREATE INDEX events_by_setup ON events (setup_id, branch);
INSERT INTO id_sequences VALUES ('event', 1);

-- The captures whose frame statistics were computed with a warm-up from the policy.
CREATE TABLE warmups (
    capture_id bigint PRIMARY KEY,  -- in captures
    frames     bigint NOT NULL      -- how many were left out
);
