-- name: setups
SELECT id, device, workload, workload_version, variant, mode FROM setups
WHERE :any_setup = 1 OR id IN :setups
ORDER BY workload, device, workload_version, variant, mode

-- name: builds
-- Newest first on each branch.
SELECT build_id AS id, branch, build FROM builds
WHERE build_id IS NOT NULL
  AND (:any_setup = 1 OR build_id IN (SELECT build_id FROM runs WHERE setup_id IN :setups))
ORDER BY CASE WHEN branch = 'main' THEN 0 ELSE 1 END, branch, position DESC NULLS LAST, build_id

-- name: open_steps
SELECT event_id, setup_id, branch, metric FROM regressions
WHERE (:any_setup = 1 OR setup_id IN :setups) AND (:any_branch = 1 OR branch IN :branch)
ORDER BY event_id, rank

-- name: runs
-- The last :number to be stored, or else those of the build that is named.
SELECT r.id, r.setup_id, r.build_id, r.position,
       CASE WHEN r.excluded = 1 THEN 'excluded' ELSE r.status END AS status, r.captured_at,
       (SELECT value FROM measurements WHERE run_id = r.id AND metric = 'fps') AS fps,
       (SELECT count(*) FROM trace_windows WHERE run_id = r.id AND pruned = 0)
           + CASE WHEN r.pruned = 0 THEN r.has_work ELSE 0 END AS traces  -- whether it has a timeline
FROM runs AS r
WHERE r.id IN (
    SELECT id FROM (
        SELECT id FROM runs
        WHERE (:any_setup = 1 OR setup_id IN :setups) AND (:any_branch = 1 OR branch IN :branch)
        ORDER BY id DESC LIMIT :number) AS newest
    UNION ALL
    SELECT id FROM runs WHERE branch IN :branch AND build IN :build)
ORDER BY r.id DESC

-- name: series
-- Those with the most steps first, each with its last.
WITH ranked AS (
    SELECT series_id, percent, direction, count(*) OVER (PARTITION BY series_id) AS steps,
           row_number() OVER (PARTITION BY series_id ORDER BY position DESC) AS place
    FROM changes
)
SELECT s.setup_id, s.branch, s.metric, COALESCE(c.steps, 0) AS steps, c.percent, c.direction
FROM series_stats AS s
LEFT JOIN ranked AS c ON c.series_id = s.series_id AND c.place = 1
WHERE (:any_setup = 1 OR s.setup_id IN :setups) AND (:any_branch = 1 OR s.branch IN :branch)
ORDER BY COALESCE(c.steps, 0) DESC, s.workload, s.device, s.setup_id, s.branch, s.metric

-- name: bisections
SELECT id, setup_id, branch, good_build, bad_build, commits, metric, shader, outcome, conclusion,
       build, previous_build, percent, finished_at, build_id, previous_build_id
FROM bisections
WHERE (:any_setup = 1 OR setup_id IN :setups) AND (:any_branch = 1 OR branch IN :branch)
ORDER BY finished_at DESC, id DESC
