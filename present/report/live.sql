-- name: run
SELECT id, setup_id FROM runs WHERE id = :number

-- name: build
SELECT branch, build FROM builds WHERE build_id = :number

-- name: pair
SELECT s.id AS setup_id, base.build_id AS base_build_id, b.build_id,
       s.device, s.workload, s.workload_version, s.variant, s.mode, b.branch, b.build,
       base.branch AS base_branch, base.build AS base_build
FROM setups AS s
CROSS JOIN builds AS base
CROSS JOIN builds AS b
WHERE s.id = :setup AND base.build_id = :base_build AND b.build_id = :build

-- name: setup
SELECT id FROM setups WHERE id = :number

-- name: bisection
SELECT id FROM bisections WHERE id = :number
