-- sample_records stays as it was captured. The view `samples` shows it with these applied.

-- The samples that cannot be true, and those that a gap in their log had made too long.
CREATE TABLE sample_corrections (
    run_id      INTEGER NOT NULL,  -- in runs
    capture_id  INTEGER NOT NULL,  -- in captures
    sample      INTEGER NOT NULL,  -- its position in sample_records
    impossible  INTEGER NOT NULL,  -- flag: its value is out of range, and is in no summary
    time_ns     INTEGER,           -- the start of the interval that it stands for
    duration_ns INTEGER,           -- the length of that interval
    PRIMARY KEY (run_id, capture_id, sample)
) STRICT, WITHOUT ROWID;
