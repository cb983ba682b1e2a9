-- name: runs
-- Those of a setup's series that have features, up to a position. A hash orders a build's runs in
-- the same way however they arrived.
SELECT r.id, r.build_id
FROM build_records AS b
CROSS JOIN run_records AS r
JOIN captures AS c ON c.id = r.primary_capture_id
WHERE b.branch = :branch AND b.position BETWEEN 1 AND :position
  AND r.setup_id = :setup AND r.build_id = b.id AND r.status = 'complete' AND r.excluded = 0
  AND (c.work_items > 0 OR EXISTS (SELECT 1 FROM call_features WHERE run_id = r.id))
ORDER BY b.position, b.id, c.hash

-- name: chosen_runs
SELECT r.id
FROM run_records AS r
JOIN captures AS c ON c.id = r.primary_capture_id
WHERE r.id IN :runs
  AND (c.work_items > 0 OR EXISTS (SELECT 1 FROM call_features WHERE run_id = r.id))
ORDER BY c.hash

-- name: base
-- A step at the base build is known only with the judged build's help, and starts its level too.
SELECT s.device, s.workload, b.branch, COALESCE(b.position, 0) AS position,
       (SELECT count(*) FROM build_records AS since
        WHERE since.branch = b.branch AND since.position <= b.position
          AND since.position >= (SELECT COALESCE(max(position), 0) FROM changes
                                 WHERE setup_id = s.id AND branch = b.branch
                                   AND function IS NOT NULL AND position <= b.position)
          AND EXISTS (SELECT 1 FROM run_records WHERE setup_id = s.id AND build_id = since.id))
           AS builds_since_step
FROM setups AS s, build_records AS b
WHERE s.id = :setup AND b.id = :base_build

-- name: features
SELECT run_id, clock, phase, function, program, CAST(NULL AS text) AS shader, 0 AS shares_number,
       calls, share_pct, stretch_frames, low_ns, high_ns, stretch1_ns, stretch2_ns, stretch3_ns,
       stretch4_ns, stretch5_ns, stretch6_ns, stretch7_ns, stretch8_ns
FROM call_features
WHERE run_id IN :runs
  AND run_id NOT IN (SELECT run_id FROM trace_matches WHERE run_id IN :runs AND problem IS NULL)
UNION ALL
SELECT run_id, clock, phase, function, program, NULLIF(shader, ''), shares_number,
       calls, share_pct, stretch_frames, low_ns, high_ns, stretch1_ns, stretch2_ns, stretch3_ns,
       stretch4_ns, stretch5_ns, stretch6_ns, stretch7_ns, stretch8_ns
FROM shader_features
WHERE run_id IN :runs

-- name: stalls
SELECT run_id, clock, frame, call_no, function, program, calls, duration_ns, usual_ns, severity
FROM stalls
WHERE run_id IN :runs

-- name: costs
SELECT value FROM measurements WHERE run_id IN :runs AND metric = :clock || '_cost_ns'

-- name: windows
-- How many of the runs are GPU work from the middle of an application, whose cost is per frame.
SELECT count(*) FROM measurements WHERE run_id IN :runs AND metric = 'frame_gpu_cost_ns'

-- name: detected
-- The steps between two builds of one branch that still stand at the later one. With NOT EXISTS,
-- PostgreSQL would take 100 ms to choose an order for the joins.
SELECT c.function, c.program, c.shader, c.clock, c.phase, c.metric, c.base_value, c.value,
       c.share_pct, c.p_value, c.event_id
FROM build_records AS base
JOIN build_records AS b ON b.branch = base.branch
JOIN changes AS c ON c.setup_id = :setup AND c.branch = b.branch
WHERE base.id = :base_build AND b.id = :build AND c.function IS NOT NULL
  AND c.position > base.position AND c.position <= b.position
  AND (c.undone_position IS NULL OR c.undone_position > b.position)
  AND c.build_id NOT IN (
    SELECT undone_build_id FROM changes
    WHERE series_id = c.series_id AND position > base.position AND undone_by IS NOT NULL)
ORDER BY c.rank, c.position
