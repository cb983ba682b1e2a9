-- Series are fitted once for each command, after its runs are stored, and verdicts are stored.

-- Whose runs have changed since their series were fitted.
CREATE TABLE unfitted_setups (
    branch   TEXT NOT NULL,     -- in branches
    setup_id INTEGER NOT NULL,  -- in setups
    PRIMARY KEY (branch, setup_id)
) STRICT, WITHOUT ROWID;

-- A flag: it has builds that await their position.
ALTER TABLE branches ADD COLUMN unordered INTEGER NOT NULL DEFAULT 0;

-- One row, once anything has been fitted.
CREATE TABLE fit_method (
    version INTEGER NOT NULL  -- a release with a later method fits everything again
) STRICT;
INSERT INTO fit_method SELECT 0 WHERE EXISTS (SELECT 1 FROM run_records);

-- The verdict on the change from base_build_id, unless corrected_tests has another.
ALTER TABLE series_points ADD COLUMN verdict TEXT;
CREATE INDEX series_points_by_test ON series_points (build_id, p_value) WHERE p_value IS NOT NULL;

-- The tests of series_points whose p-value stays under 1 when a build's are corrected together.
CREATE TABLE corrected_tests (
    build_id  INTEGER NOT NULL,  -- in build_records
    series_id INTEGER NOT NULL,  -- in series_records
    p_value   REAL NOT NULL,     -- corrected
    verdict   TEXT NOT NULL,     -- with that p-value
    PRIMARY KEY (build_id, series_id)
) STRICT, WITHOUT ROWID;

-- From 1, for the step that speaks for its event.
ALTER TABLE steps ADD COLUMN rank INTEGER;
