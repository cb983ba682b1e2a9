-- sample_records stays as it was captured. The view `samples` shows it with these applied.

-- The samples that cannot be true, and those that a gap in their log had made too long.
CREATE TABLE sample_corrections (
    run_id      bigint NOT NULL,  -- in runs
    capture_id  bigint NOT NULL,  -- in captures
    sample      bigint NOT NULL,  -- its position in sample_records
    impossible  bigint NOT NULL,  -- flag: its value is out of range, and is in no summary
    time_ns     bigint,           -- the start of the interval that it stands for
    duration_ns bigint,           -- the length of that interval
    PRIMARY KEY (run_id, capture_id, sample)
);
