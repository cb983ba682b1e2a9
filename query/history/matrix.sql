-- name: setups_of_devices
SELECT id FROM setups WHERE id IN :setups AND device IN :devices

-- name: cells
-- A cell shows the worst state of its setups, and their clearest regression that was open then.
WITH status AS (
    SELECT * FROM setup_status WHERE build_id = :build AND setup_id IN :setups
), cells AS (
    SELECT device, workload, branch, build, build_id,
           sum(runs) AS runs, sum(failed_runs) AS failed_runs,
           min(setup_id) FILTER (WHERE state = 'failed') AS failed_id,
           min(setup_id) FILTER (WHERE state = 'missing') AS missing_id,
           COALESCE(min(setup_id) FILTER (WHERE runs > 0), min(setup_id)) AS ran_id
    FROM status
    GROUP BY device, workload, branch, build, build_id
), regressed AS (
    SELECT device, workload, setup_id, event_id, metric, percent,
           row_number() OVER (PARTITION BY device, workload
                              ORDER BY CASE WHEN function IS NULL THEN 1 ELSE 0 END, rank,
                                       clarity DESC, metric, setup_id) AS place
    FROM regression_spans
    WHERE setup_id IN :setups AND branch = :branch AND position <= :position
      AND (undone_position IS NULL OR undone_position > :position)
)
SELECT c.device, c.workload, c.branch, c.build,
       CASE WHEN c.failed_id IS NOT NULL THEN 'failed' WHEN c.missing_id IS NOT NULL THEN 'missing'
            WHEN r.event_id IS NULL THEN 'ok' ELSE 'regressed' END AS state,
       CAST(c.runs AS bigint) AS runs, CAST(c.failed_runs AS bigint) AS failed_runs,
       r.event_id, r.metric, r.percent,
       COALESCE(c.failed_id, c.missing_id, r.setup_id, c.ran_id) AS setup_id, c.build_id
FROM cells AS c
LEFT JOIN regressed AS r ON r.device = c.device AND r.workload = c.workload AND r.place = 1
ORDER BY c.workload, c.device
