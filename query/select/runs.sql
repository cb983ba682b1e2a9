-- name: list
SELECT r.id, r.device, r.workload, r.workload_version, r.variant, r.mode, r.branch, r.build,
       r.status, r.excluded, r.captured_at,
       (SELECT value FROM measurements WHERE run_id = r.id AND metric = 'fps') AS fps,
       COALESCE((SELECT CAST(value AS bigint) FROM measurements WHERE run_id = r.id AND metric = 'frames'),
                (SELECT NULLIF(max(frames), 0) FROM captures WHERE run_id = r.id)) AS frames,
       (SELECT NULLIF(max(calls), 0) FROM captures WHERE run_id = r.id) AS calls
FROM runs AS r
WHERE r.id IN :runs
ORDER BY r.id

-- name: run
SELECT device, workload, workload_version, variant, mode, branch, build, status, captured_at,
       CASE WHEN excluded = 1 THEN COALESCE(note, 'yes') END AS excluded,
       CASE WHEN pruned = 1 THEN 'yes' END AS pruned
FROM runs WHERE id = :run

-- name: facts
SELECT section, name, value, unit, text FROM (
    SELECT 1 AS place, 'tag' AS section, key AS name, CAST(NULL AS double precision) AS value,
           CAST(NULL AS text) AS unit, value AS text
    FROM tags WHERE run_id = :run
    UNION ALL
    SELECT 2, 'capture', format, NULL, NULL,
           name || COALESCE(' (' || status || ': ' || problem || ')', '')
    FROM captures WHERE run_id = :run
    UNION ALL
    SELECT 3, 'measurement', m.metric, m.value, metrics.unit, NULL
    FROM measurements AS m JOIN metrics ON metrics.name = m.metric WHERE m.run_id = :run
    UNION ALL
    SELECT 4, 'diagnostic', code, count, 'count', detail FROM diagnostics WHERE run_id = :run
) AS facts
ORDER BY place, name, text

-- name: prunable
SELECT id FROM (
    SELECT r.id, r.pruned, COALESCE(r.captured_at, r.stored_at) AS time,
           dense_rank() OVER (
               PARTITION BY r.setup_id, r.branch ORDER BY r.position DESC NULLS FIRST) AS age
    FROM runs AS r
    WHERE r.setup_id IN :setups
) AS aged
WHERE id IN :runs AND pruned = 0 AND age > :keep_builds AND (:before IS NULL OR time < :before)
ORDER BY id
