-- What `bisect` found. A commit is given by its place, from 0 for the good end. Its name and the
-- setup are those of the runs, so that they follow a relabel.

CREATE TABLE bisection_records (
    id             INTEGER PRIMARY KEY,  -- stays when it is resumed; never used again
    pattern        TEXT NOT NULL,        -- the metrics that it was asked to follow; '' for any
    commits        INTEGER NOT NULL,     -- how many lead from the good end to the bad one, which has this place
    metric         TEXT NOT NULL,        -- what it followed
    function       TEXT,                 -- the culprit; NULL for a total or a picture
    program        INTEGER,              -- the culprit's program; NULL for all of the function's calls
    shader         TEXT,                 -- that program's hash, if it is known
    outcome        TEXT NOT NULL,        -- 'found', 'range' if commits that cannot be run hide a step, or 'unfinished'
    conclusion     TEXT NOT NULL,        -- the sentences that the command ended with, one on each line
    place          INTEGER,              -- of the first commit after the step; NULL until that is confirmed
    previous_place INTEGER,              -- of the last commit before it
    second_place   INTEGER,              -- of the first commit after a second step
    percent        REAL,                 -- the size of the first step; NULL for a picture, or from 0
    finished_at    TEXT NOT NULL         -- when the command last ended (UTC)
) STRICT;
INSERT INTO id_sequences VALUES ('bisection', 1);

CREATE TABLE bisection_turns (
    bisection_id INTEGER NOT NULL,  -- in bisection_records
    turn         INTEGER NOT NULL,  -- the order of running, from 1
    run_id       INTEGER NOT NULL,  -- in runs
    place        INTEGER NOT NULL,  -- of its commit, from 0 for the good end
    percent      REAL,              -- what was followed, against the good end
    PRIMARY KEY (bisection_id, turn)
) STRICT, WITHOUT ROWID;
