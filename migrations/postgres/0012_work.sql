-- Nested GPU work: passes, draws, dispatches and blits. Its summaries and features are in
-- call_summaries, shader_summaries and shader_features, with its kind as the function, program 0,
-- and its self time as the GPU time.

-- What items of work have in common, once for each capture.
CREATE TABLE work_site_records (
    run_id      bigint NOT NULL,            -- in runs
    capture_id  bigint NOT NULL,            -- in captures
    position    bigint NOT NULL,            -- from 0, in the order of their first items
    queue       text COLLATE "C" NOT NULL,  -- where they ran; '' if the tool does not say
    depth       bigint NOT NULL,            -- how many items they are inside of
    kind        text COLLATE "C" NOT NULL,  -- the tool's name for them
    label       text COLLATE "C",           -- the application's labels around them, with '/' between
    shader      text COLLATE "C",           -- the fragment or compute shader's hash, as the tool prints it
    items       bigint NOT NULL,            -- how many there are
    duration_ns bigint NOT NULL,            -- their total time
    self_ns     bigint NOT NULL,            -- the same, without the work inside them
    PRIMARY KEY (run_id, capture_id, position)
);

CREATE TABLE work_records (
    run_id      bigint NOT NULL,            -- in runs
    capture_id  bigint NOT NULL,            -- in captures
    position    bigint NOT NULL,            -- from 0, by start
    site        bigint NOT NULL,            -- a position in work_site_records
    frame       bigint,                     -- as in frames; NULL unless the capture marks it
    start_ns    bigint NOT NULL,            -- on the capture's clock
    duration_ns bigint NOT NULL,            -- from its start to its end
    ceded_ns    bigint NOT NULL             -- the part of that which is other items' self time
) PARTITION BY RANGE (run_id);

-- Its rows in work_items, before any pruning.
ALTER TABLE captures ADD COLUMN work_items bigint NOT NULL DEFAULT 0;
