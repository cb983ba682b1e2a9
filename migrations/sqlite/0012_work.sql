-- Nested GPU work: passes, draws, dispatches and blits. Its summaries and features are in
-- call_summaries, shader_summaries and shader_features, with its kind as the function, program 0,
-- and its self time as the GPU time.

-- What items of work have in common, once for each capture.
CREATE TABLE work_site_records (
    run_id      INTEGER NOT NULL,  -- in runs
    capture_id  INTEGER NOT NULL,  -- in captures
    position    INTEGER NOT NULL,  -- from 0, in the order of their first items
    queue       TEXT NOT NULL,     -- where they ran; '' if the tool does not say
    depth       INTEGER NOT NULL,  -- how many items they are inside of
    kind        TEXT NOT NULL,     -- the tool's name for them
    label       TEXT,              -- the application's labels around them, with '/' between
    shader      TEXT,              -- the fragment or compute shader's hash, as the tool prints it
    items       INTEGER NOT NULL,  -- how many there are
    duration_ns INTEGER NOT NULL,  -- their total time
    self_ns     INTEGER NOT NULL,  -- the same, without the work inside them
    PRIMARY KEY (run_id, capture_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE work_records (
    run_id      INTEGER NOT NULL,  -- in runs
    capture_id  INTEGER NOT NULL,  -- in captures
    position    INTEGER NOT NULL,  -- from 0, by start
    site        INTEGER NOT NULL,  -- a position in work_site_records
    frame       INTEGER,           -- as in frames; NULL unless the capture marks it
    start_ns    INTEGER NOT NULL,  -- on the capture's clock
    duration_ns INTEGER NOT NULL,  -- from its start to its end
    ceded_ns    INTEGER NOT NULL,  -- the part of that which is other items' self time
    PRIMARY KEY (run_id, capture_id, position)
) STRICT, WITHOUT ROWID;

-- Its rows in work_items, before any pruning.
ALTER TABLE captures ADD COLUMN work_items INTEGER NOT NULL DEFAULT 0;
