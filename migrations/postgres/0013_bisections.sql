-- What `bisect` found. A commit is given by its place, from 0 for the good end. Its name and the
-- setup are those of the runs, so that they follow a relabel.

CREATE TABLE bisection_records (
    id             bigint PRIMARY KEY,         -- stays when it is resumed; never used again
    pattern        text COLLATE "C" NOT NULL,  -- the metrics that it was asked to follow; '' for any
    commits        bigint NOT NULL,            -- how many lead from the good end to the bad one, which has this place
    metric         text COLLATE "C" NOT NULL,  -- what it followed
    function       text COLLATE "C",           -- the culprit; NULL for a total or a picture
    program        bigint,                     -- the culprit's program; NULL for all of the function's calls
    shader         text COLLATE "C",           -- that program's hash, if it is known
    outcome        text COLLATE "C" NOT NULL,  -- 'found', 'range' if commits that cannot be run hide a step, or 'unfinished'
    conclusion     text COLLATE "C" NOT NULL,  -- the sentences that the command ended with, one on each line
    place          bigint,                     -- of the first commit after the step; NULL until that is confirmed
    previous_place bigint,                     -- of the last commit before it
    second_place   bigint,                     -- of the first commit after a second step
    percent        float8,                     -- the size of the first step; NULL for a picture, or from 0
    finished_at    text COLLATE "C" NOT NULL   -- when the command last ended (UTC)
);
INSERT INTO id_sequences VALUES ('bisection', 1);

CREATE TABLE bisection_turns (
    bisection_id bigint NOT NULL,  -- in bisection_records
    turn         bigint NOT NULL,  -- the order of running, from 1
    run_id       bigint NOT NULL,  -- in runs
    place        bigint NOT NULL,  -- of its commit, from 0 for the good end
    percent      float8,           -- what was followed, against the good end
    PRIMARY KEY (bisection_id, turn)
);
