-- What ran in each build, and what should have.

-- Internal: each build with where its baseline is sought. That is before it on its own branch, or
-- on the parent branch up to the build that its branch starts from.
CREATE VIEW build_origins AS
SELECT b.id, b.branch, b.build, COALESCE(o.parent_branch, b.branch) AS base_branch,
       CASE WHEN o.parent_branch IS NULL THEN b.position - 1 ELSE COALESCE(
           (SELECT position FROM build_records
            WHERE branch = o.parent_branch AND build = o.parent_build),
           (SELECT min(position) FROM listed_builds
            WHERE branch = o.parent_branch AND build = o.parent_build)) END AS base_position
FROM build_records AS b
JOIN branches AS o ON o.branch = b.branch;

-- Internal: every setup beside every build, with its runs there and its last build before.
CREATE VIEW setup_builds AS
SELECT s.id AS setup_id, s.device, s.workload, s.workload_version, s.variant, s.mode,
       b.id AS build_id, b.branch, b.build, b.base_branch, b.base_position,
       (SELECT count(*) FROM run_records
        WHERE setup_id = s.id AND build_id = b.id AND excluded = 0 AND status = 'complete') AS runs,
       (SELECT count(*) FROM run_records
        WHERE setup_id = s.id AND build_id = b.id AND excluded = 0 AND status <> 'complete')
           AS failed_runs,
       (SELECT earlier.id FROM build_records AS earlier
        WHERE earlier.branch = b.base_branch AND earlier.position <= b.base_position
          AND EXISTS (SELECT 1 FROM run_records WHERE setup_id = s.id AND build_id = earlier.id
                      AND excluded = 0 AND status = 'complete')
        ORDER BY earlier.position DESC LIMIT 1) AS base_build_id
FROM build_origins AS b
CROSS JOIN setups AS s;

-- Internal: the same, with whether the setup is expected. It is if it ran in one of the five builds
-- before, unless a newer recording of its workload has taken its place. Builds that its device
-- skipped do not count, as long as the device has run anything in this one.
CREATE VIEW setup_expectations AS
SELECT x.*,
       CASE WHEN x.base_build_id IS NULL THEN 0
            WHEN EXISTS (
                SELECT 1 FROM build_records AS since
                WHERE since.branch = x.base_branch AND since.position <= x.base_position
                  AND since.position > (SELECT position FROM build_records WHERE id = x.base_build_id)
                  AND (EXISTS (SELECT 1 FROM runs WHERE device = x.device AND build_id = since.id)
                       OR NOT EXISTS (SELECT 1 FROM runs
                                      WHERE device = x.device AND build_id = x.build_id))
                LIMIT 1 OFFSET 4) THEN 0
            WHEN x.runs = 0 AND EXISTS (
                SELECT 1 FROM runs
                WHERE device = x.device AND workload = x.workload AND variant = x.variant
                  AND mode = x.mode AND build_id = x.build_id AND counted = 1) THEN 0
            ELSE 1 END AS expected
FROM setup_builds AS x;

-- A row for each build and each setup that has runs of it or is expected to: one that ran in any of
-- the five builds before, and whose workload has not been recorded again. Choose a build in WHERE.
CREATE VIEW setup_status AS
SELECT x.device, x.workload, x.workload_version, x.variant, x.mode, x.branch, x.build,
       CASE WHEN x.runs > 0 THEN 'ran'
            WHEN x.expected = 0 AND EXISTS (
                SELECT 1 FROM runs WHERE device = x.device AND workload = x.workload
                  AND variant = x.variant AND build_id = x.build_id AND counted = 1) THEN 'ran'
            WHEN EXISTS (
                SELECT 1 FROM runs WHERE device = x.device AND workload = x.workload
                  AND variant = x.variant AND build_id = x.build_id AND excluded = 0
                  AND status <> 'complete') THEN 'failed'
            ELSE 'missing' END AS state,  -- 'ran', 'failed' or 'missing'. A failed run often cannot tell its mode, so it speaks for its workload
       x.runs,           -- how many are complete and not set aside
       x.failed_runs,    -- how many failed or were cut off
       x.expected,       -- 1 if it is expected
       CASE WHEN x.runs > 0 OR EXISTS (
                SELECT 1 FROM runs WHERE device = x.device AND build_id = x.build_id) OR EXISTS (
                SELECT 1 FROM runs WHERE device = x.device AND build_id IN (
                    SELECT id FROM build_records
                    WHERE branch = x.base_branch AND position <= x.base_position
                    ORDER BY position DESC LIMIT 1))
            THEN 0 ELSE 1 END AS device_away,  -- 1 if its device ran nothing in this build or the one before
       x.setup_id,       -- in setups
       x.build_id,       -- in builds
       x.base_build_id   -- its last build before this one that has complete runs
FROM setup_expectations AS x
WHERE x.runs > 0 OR x.failed_runs > 0 OR x.expected = 1;
