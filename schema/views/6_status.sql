-- What ran in each build, and what should have.
--
-- Both engines copy a subquery into every place that uses its column, and PostgreSQL compiles a
-- statement whose copies seem costly, which takes seconds. So a subquery whose answer is needed
-- several times picks a row to join. A count stands for EXISTS where PostgreSQL would otherwise
-- read all of a setup's or the farm's runs.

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

-- Internal: the runs, to be chosen by device and build. CROSS JOIN has SQLite start from the
-- device's setups, instead of reading all that the farm ran of that build.
CREATE VIEW device_runs AS
SELECT s.device, s.workload, s.variant, s.mode, r.build_id, r.status, r.excluded
FROM setups AS s
CROSS JOIN run_records AS r
WHERE r.setup_id = s.id;

-- Internal: every setup beside every build, with its runs there and its last build before.
CREATE VIEW setup_builds AS
SELECT s.id AS setup_id, s.device, s.workload, s.workload_version, s.variant, s.mode,
       b.id AS build_id, b.branch, b.build,
       previous.branch AS base_branch, previous.position AS base_position,
       (SELECT count(*) FROM run_records
        WHERE setup_id = s.id AND build_id = b.id AND excluded = 0 AND status = 'complete') AS runs,
       (SELECT count(*) FROM run_records
        WHERE setup_id = s.id AND build_id = b.id AND excluded = 0 AND status <> 'complete')
           AS failed_runs,
       base.id AS base_build_id
FROM build_origins AS b
LEFT JOIN build_records AS previous ON previous.id = (
    SELECT id FROM build_records WHERE branch = b.base_branch AND position <= b.base_position
    ORDER BY position DESC LIMIT 1)
CROSS JOIN setups AS s
LEFT JOIN build_records AS base ON base.id = (
    SELECT earlier.id FROM build_records AS earlier
    WHERE earlier.branch = previous.branch AND earlier.position <= previous.position
      -- The bounds spare a setup that is retired, or still to come, a look-up for every build.
      AND CASE WHEN earlier.id = previous.id OR earlier.id
                    BETWEEN (SELECT min(build_id) FROM run_records WHERE setup_id = s.id)
                        AND (SELECT max(build_id) FROM run_records WHERE setup_id = s.id)
               THEN (SELECT count(*) FROM run_records WHERE setup_id = s.id AND build_id = earlier.id
                     AND excluded = 0 AND status = 'complete') END > 0
    ORDER BY earlier.position DESC LIMIT 1);

-- Internal: the same, with whether the setup is expected. It is if it ran in one of the five builds
-- before, unless a newer recording of its workload has taken its place. Builds that its device
-- skipped do not count, as long as the device has run anything in this one.
CREATE VIEW setup_expectations AS
SELECT x.*,
       CASE WHEN x.base_build_id IS NULL OR fifth_without.id IS NOT NULL THEN 0
            WHEN x.runs > 0 THEN 1
            WHEN (SELECT count(*) FROM device_runs
                  WHERE device = x.device AND workload = x.workload AND variant = x.variant
                    AND mode = x.mode AND build_id = x.build_id AND excluded = 0
                    AND status = 'complete') > 0 THEN 0
            ELSE 1 END AS expected
FROM setup_builds AS x
LEFT JOIN build_records AS base ON base.id = x.base_build_id
LEFT JOIN build_records AS fifth_without ON fifth_without.id = (
    SELECT since.id FROM build_records AS since
    WHERE since.branch = x.base_branch AND since.position > base.position
      AND since.position <= x.base_position
      -- With ORDER BY, unlike EXISTS, PostgreSQL finds the device in its index.
      AND ((SELECT 1 FROM device_runs WHERE device = x.device AND build_id = x.build_id
            ORDER BY workload LIMIT 1) IS NULL
           OR (SELECT 1 FROM device_runs WHERE device = x.device AND build_id = since.id
               ORDER BY workload LIMIT 1) IS NOT NULL)
    LIMIT 1 OFFSET 4);

-- A row for each build and each setup that has runs of it or is expected to: one that ran in any of
-- the five builds before, and whose workload has not been recorded again. Choose a build in WHERE.
CREATE VIEW setup_status AS
SELECT x.device, x.workload, x.workload_version, x.variant, x.mode, x.branch, x.build,
       CASE WHEN x.runs > 0 THEN 'ran' ELSE (
            SELECT CASE WHEN count(*) FILTER (WHERE status = 'complete') > 0 AND x.expected = 0 THEN 'ran'
                        WHEN count(*) FILTER (WHERE status <> 'complete') > 0 THEN 'failed'
                        ELSE 'missing' END
            FROM device_runs
            WHERE device = x.device AND workload = x.workload AND variant = x.variant
              AND build_id = x.build_id AND excluded = 0
       ) END AS state,   -- 'ran', 'failed' or 'missing'. A failed run often cannot tell its mode, so it speaks for its workload
       x.runs,           -- how many are complete and not set aside
       x.failed_runs,    -- how many failed or were cut off
       x.expected,       -- 1 if it is expected
       CASE WHEN x.runs > 0 OR EXISTS (
                SELECT 1 FROM device_runs WHERE device = x.device AND build_id IN (x.build_id, (
                    SELECT id FROM build_records
                    WHERE branch = x.base_branch AND position = x.base_position LIMIT 1)))
            THEN 0 ELSE 1 END AS device_away,  -- 1 if its device ran nothing in this build or the one before
       x.setup_id,       -- in setups
       x.build_id,       -- in builds
       x.base_build_id   -- its last build before this one that has complete runs
FROM setup_expectations AS x
WHERE x.runs > 0 OR x.failed_runs > 0 OR x.expected = 1;
