-- name: by_setup
SELECT r.setup_id, r.build_id, m.metric, m.value
FROM build_records AS b
CROSS JOIN run_records AS r
CROSS JOIN measurement_records AS m
WHERE b.branch = :branch AND b.position IS NOT NULL
  AND r.setup_id IN :setups AND r.build_id = b.id AND r.status = 'complete' AND r.excluded = 0
  AND m.run_id = r.id AND m.chosen = 1
ORDER BY b.position, b.id

-- name: by_build
-- The same rows. The sum keeps the engine from looking each setup up in each build.
SELECT r.setup_id, r.build_id, m.metric, m.value
FROM build_records AS b
CROSS JOIN run_records AS r
CROSS JOIN measurement_records AS m
WHERE b.branch = :branch AND b.position IS NOT NULL
  AND r.setup_id + 0 IN :setups AND r.build_id = b.id AND r.status = 'complete' AND r.excluded = 0
  AND m.run_id = r.id AND m.chosen = 1
ORDER BY b.position, b.id

-- name: costs
SELECT r.setup_id, r.build_id, m.metric, m.value
FROM build_records AS b
CROSS JOIN run_records AS r
CROSS JOIN measurement_records AS m
WHERE b.branch = :branch AND b.position IS NOT NULL
  AND r.setup_id IN :setups AND r.build_id = b.id AND r.status = 'complete' AND r.excluded = 0
  AND m.run_id = r.id AND m.metric IN :costs AND m.chosen = 1
ORDER BY b.position, b.id
