-- name: cells
-- A cell shows the worst state of its setups, and their clearest regression that was open then.
WITH status AS (
    SELECT * FROM setup_status WHERE build_id = :build AND setup_id IN :setups
), cells AS (
    SELECT device, workload, branch, build, sum(runs) AS runs, sum(failed_runs) AS failed_runs,
           max(CASE state WHEN 'failed' THEN 2 WHEN 'missing' THEN 1 ELSE 0 END) AS absence
    FROM status
    GROUP BY device, workload, branch, build
), regressed AS (
    SELECT device, workload, event_id, metric, percent,
           row_number() OVER (PARTITION BY device, workload
                              ORDER BY CASE WHEN function IS NULL THEN 1 ELSE 0 END, rank,
                                       clarity DESC, metric) AS place
    FROM regression_spans
    WHERE setup_id IN :setups AND branch = :branch AND position <= :position
      AND (undone_position IS NULL OR undone_position > :position)
)
SELECT c.device, c.workload, c.branch, c.build,
       CASE WHEN c.absence = 2 THEN 'failed' WHEN c.absence = 1 THEN 'missing'
            WHEN r.event_id IS NULL THEN 'ok' ELSE 'regressed' END AS state,
       CAST(c.runs AS bigint) AS runs, CAST(c.failed_runs AS bigint) AS failed_runs,
       r.event_id, r.metric, r.percent
FROM cells AS c
LEFT JOIN regressed AS r ON r.device = c.device AND r.workload = c.workload AND r.place = 1
ORDER BY c.workload, c.device
