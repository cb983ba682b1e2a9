-- name: method
SELECT version FROM fit_method

-- name: note_first_method
INSERT INTO fit_method SELECT :method WHERE NOT EXISTS (SELECT 1 FROM fit_method)

-- name: note_method
UPDATE fit_method SET version = :method

-- name: count_unfitted
SELECT count(*) FROM unfitted_setups

-- name: changed_branches
SELECT branch FROM unfitted_setups
UNION
SELECT branch FROM branches WHERE unordered = 1
ORDER BY branch

-- name: unfit_branch
INSERT INTO unfitted_setups (branch, setup_id)
SELECT DISTINCT b.branch, r.setup_id
FROM build_records AS b
JOIN run_records AS r ON r.build_id = b.id
WHERE b.branch = :branch
ON CONFLICT DO NOTHING

-- name: unfit_all_branches
INSERT INTO unfitted_setups (branch, setup_id)
SELECT DISTINCT b.branch, r.setup_id
FROM build_records AS b
JOIN run_records AS r ON r.build_id = b.id
WHERE TRUE
ON CONFLICT DO NOTHING

-- name: forget_unfitted
DELETE FROM unfitted_setups

-- name: forget_unused_setups
DELETE FROM setups WHERE NOT EXISTS (SELECT 1 FROM run_records WHERE setup_id = setups.id)

-- name: forget_unused_events
DELETE FROM events
WHERE setup_id NOT IN (SELECT id FROM setups) OR device NOT IN (SELECT device FROM setups)

-- name: forget_unused_corrections
DELETE FROM corrected_tests
WHERE NOT EXISTS (SELECT 1 FROM build_records WHERE id = corrected_tests.build_id)
