-- Series are fitted once for each command, after its runs are stored, and verdicts are stored.

-- Whose runs have changed since their series were fitted.
CREATE TABLE unfitted_setups (
    branch   text COLLATE "C" NOT NULL,  -- in branches
    setup_id bigint NOT NULL,            -- in setups
    PRIMARY KEY (branch, setup_id)
);

-- A flag: it has builds that await their position.
ALTER TABLE branches ADD COLUMN unordered bigint NOT NULL DEFAULT 0;

-- One row, once anything has been fitted.
CREATE TABLE fit_method (
    version bigint NOT NULL  -- a release with a later method fits everything again
);
INSERT INTO fit_method SELECT 0 WHERE EXISTS (SELECT 1 FROM run_records);

-- The verdict on the change from base_build_id, unless corrected_tests has another.
ALTER TABLE series_points ADD COLUMN verdict text;
CREATE INDEX series_points_by_test ON series_points (build_id, p_value) WHERE p_value IS NOT NULL;

-- The tests of series_points whose p-value stays under 1 when a build's are corrected together.
CREATE TABLE corrected_tests (
    build_id  bigint NOT NULL,  -- in build_records
    series_id bigint NOT NULL,  -- in series_records
    p_value   float8 NOT NULL,  -- corrected
    verdict   text NOT NULL,    -- with that p-value
    PRIMARY KEY (build_id, series_id)
);

-- From 1, for the step that speaks for its event.
ALTER TABLE steps ADD COLUMN rank bigint;
