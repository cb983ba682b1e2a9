-- name: run_contents
-- Which questions are worth asking. A run that is only results has no row.
SELECT c.run_id, sum(c.calls) AS calls, sum(c.frames) AS frames,
       sum(c.work_items) AS work_items,
       (SELECT count(*) FROM trace_windows WHERE run_id = c.run_id) AS traces
FROM captures AS c
WHERE c.run_id IN :runs AND c.format <> 'results'
GROUP BY c.run_id

-- name: facts
SELECT run_id, 'capture' AS kind, format AS name,
       name || COALESCE(' (' || problem || ')', '') AS detail
FROM captures WHERE run_id IN :runs
UNION ALL
SELECT run_id, 'diagnostic', code, detail FROM diagnostics WHERE run_id IN :runs
UNION ALL
SELECT run_id, 'tag', key, value FROM tags WHERE run_id IN :runs
ORDER BY run_id, kind, name, detail

-- name: build_contents
SELECT r.setup_id, r.build_id, sum(c.frames) AS frames, count(w.run_id) AS traces,
       max(c.has_startup) AS has_startup, sum(c.work_items) AS work_items
FROM runs AS r
JOIN captures AS c ON c.run_id = r.id
LEFT JOIN trace_windows AS w ON w.run_id = r.id AND w.capture_id = c.id
WHERE r.setup_id IN :setups AND r.build_id IN :builds AND c.format <> 'results'
GROUP BY r.setup_id, r.build_id
