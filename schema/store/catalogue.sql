-- These run under the writers' lock, so the next id of a table is its highest plus one.

-- name: reserve_ids
UPDATE id_sequences SET next_id = next_id + :count WHERE name = :name RETURNING next_id - :count

-- name: last_name_id
SELECT COALESCE(max(id), 0) FROM names

-- name: last_capture_id
SELECT COALESCE(max(id), 0) FROM captures

-- name: name_ids
SELECT id, name FROM names WHERE name IN :names

-- name: find_setup
SELECT id FROM setups
WHERE device = :device AND workload = :workload AND workload_version = :workload_version
  AND variant = :variant AND mode = :mode

-- name: add_setup
INSERT INTO setups (id, device, workload, workload_version, variant, mode)
SELECT COALESCE(max(id), 0) + 1, :device, :workload, :workload_version, :variant, :mode FROM setups
RETURNING id

-- name: find_build
SELECT id FROM build_records WHERE branch = :branch AND build = :build

-- name: unorder_branch
-- Makes the branch if it is new.
INSERT INTO branches (branch, ordering, unordered) VALUES (:branch, 'version', 1)
ON CONFLICT (branch) DO UPDATE SET unordered = 1

-- name: add_build
INSERT INTO build_records (id, branch, build)
SELECT COALESCE(max(id), 0) + 1, :branch, :build FROM build_records
RETURNING id

-- name: captures_with_hashes
SELECT c.hash, c.id AS capture_id, r.id, r.excluded,
       r.device, r.workload, r.workload_version, r.variant, r.branch, r.build
FROM captures AS c
JOIN runs AS r ON r.id = c.run_id
WHERE c.hash IN :hashes
ORDER BY r.id

-- name: run
SELECT r.device, r.workload, r.workload_version, r.variant, r.branch, r.build,
       c.id AS capture_id, c.mode, c.status, c.calls, c.work_items,
       (SELECT setup_id FROM run_records WHERE id = r.id) AS setup_id
FROM runs AS r
JOIN captures AS c ON c.run_id = r.id
WHERE r.id = :run
ORDER BY c.rank DESC, c.hash

-- name: places_of_runs
SELECT DISTINCT r.setup_id, b.branch
FROM run_records AS r
JOIN build_records AS b ON b.id = r.build_id
WHERE r.id IN :runs

-- name: update_run
UPDATE run_records
SET setup_id = :to_setup, build_id = :to_build, status = :status, primary_capture_id = :capture,
    captured_at = COALESCE(captured_at, :captured_at)
WHERE id = :run

-- name: set_tag
INSERT INTO tags VALUES (:run, :key, :value)
ON CONFLICT (run_id, key) DO UPDATE SET value = excluded.value

-- name: remove_tag
DELETE FROM tags WHERE run_id = :run AND key = :key

-- name: move_events
-- Events go with their runs, once all of those have gone.
UPDATE events SET setup_id = :to_setup, branch = :to_branch
WHERE setup_id = :setup AND branch = :branch AND NOT EXISTS (
    SELECT 1 FROM run_records AS r JOIN build_records AS b ON b.id = r.build_id
    WHERE r.setup_id = :setup AND b.branch = :branch)

-- name: mark_unfitted
INSERT INTO unfitted_setups (branch, setup_id)
SELECT :branch, id FROM setups WHERE id IN :setups
ON CONFLICT DO NOTHING

-- name: move_device_events
UPDATE events SET device = :to_device, branch = :to_branch
WHERE setup_id IS NULL AND device = :device AND branch = :branch AND NOT EXISTS (
    SELECT 1 FROM runs WHERE device = :device AND branch = :branch)

-- name: sizes_of_files
SELECT DISTINCT head_hash, file_bytes FROM captures WHERE head_hash IN :heads

-- name: longer_files
SELECT r.id, r.device, r.workload, r.workload_version, r.variant, r.branch, r.build
FROM captures AS c
JOIN runs AS r ON r.id = c.run_id
WHERE c.head_hash = :head AND c.file_bytes > :bytes
ORDER BY r.id
