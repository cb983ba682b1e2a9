-- name: of_workload
SELECT id, digest FROM trace_records WHERE workload = :workload AND workload_version = :version

-- name: of_runs
-- With :all = 1, also those that have no runs.
SELECT id, workload, workload_version, name, digest FROM trace_records AS t
WHERE :all = 1 OR EXISTS (
    SELECT 1 FROM run_records AS r JOIN setups AS s ON s.id = r.setup_id
    WHERE r.id IN :runs AND s.workload = t.workload AND s.workload_version = t.workload_version)
ORDER BY id

-- name: runs
-- Those with calls. The shaders of GPU work come from its own capture.
SELECT r.id
FROM trace_records AS t
JOIN setups AS s ON s.workload = t.workload AND s.workload_version = t.workload_version
JOIN run_records AS r ON r.setup_id = s.id
WHERE t.id IN :traces AND EXISTS (SELECT 1 FROM captures WHERE run_id = r.id AND calls > 0)

-- name: without_runs
SELECT id FROM trace_records AS t
WHERE id IN :traces AND NOT EXISTS (
    SELECT 1 FROM setups AS s JOIN run_records AS r ON r.setup_id = s.id
    WHERE s.workload = t.workload AND s.workload_version = t.workload_version)

-- name: add
INSERT INTO trace_records (id, workload, workload_version, name, digest, draws)
SELECT COALESCE(max(id), 0) + 1, :workload, :version, :name, :digest, :draws FROM trace_records
RETURNING id

-- name: known_shaders
SELECT hash FROM shaders WHERE hash IN :hashes

-- name: known_programs
SELECT DISTINCT program_hash FROM program_shaders WHERE program_hash IN :hashes

-- name: shaders
SELECT hash, stage, source FROM shaders
WHERE hash IN (SELECT shader_hash FROM program_shaders
               WHERE program_hash IN (SELECT hash FROM binding_records WHERE trace_id = :trace))

-- name: members
SELECT program_hash, shader_hash FROM program_shaders
WHERE program_hash IN (SELECT hash FROM binding_records WHERE trace_id = :trace)

-- name: bindings
SELECT program, from_call_no, hash, is_link FROM binding_records WHERE trace_id = :trace
ORDER BY program, from_call_no

-- name: calls
SELECT call_no, function, arguments FROM trace_calls WHERE trace_id = :trace

-- name: functions
SELECT call_no, function FROM trace_calls WHERE trace_id = :trace ORDER BY call_no

-- name: applied_to_run
SELECT min(t.id) FROM trace_matches AS m JOIN trace_records AS t ON t.digest = m.digest
WHERE m.run_id = :run AND m.problem IS NULL

-- name: pending
SELECT t.id AS trace_id, t.digest, t.draws, t.name, c.run_id, c.id, c.span_ns
FROM trace_records AS t
JOIN setups AS s ON s.workload = t.workload AND s.workload_version = t.workload_version
JOIN run_records AS r ON r.setup_id = s.id
JOIN captures AS c ON c.run_id = r.id
WHERE s.id IN (SELECT setup_id FROM unfitted_setups) AND r.pruned = 0 AND c.calls > 0
  AND r.id BETWEEN :first AND :last
  AND NOT EXISTS (SELECT 1 FROM trace_matches WHERE run_id = r.id AND digest = t.digest)
ORDER BY t.id, r.id

-- name: forget_calls
DELETE FROM trace_calls WHERE trace_id IN :traces

-- name: forget_bindings
DELETE FROM binding_records WHERE trace_id IN :traces

-- name: forget_traces
DELETE FROM trace_records WHERE id IN :traces

-- name: forget_unused_programs
DELETE FROM program_shaders
WHERE NOT EXISTS (SELECT 1 FROM binding_records WHERE hash = program_shaders.program_hash)

-- name: forget_unused_shaders
DELETE FROM shaders WHERE NOT EXISTS (SELECT 1 FROM program_shaders WHERE shader_hash = shaders.hash)

-- name: forget_matches
DELETE FROM trace_matches WHERE run_id IN :runs

-- name: forget_summaries
DELETE FROM shader_summaries WHERE run_id IN :runs

-- name: forget_features
DELETE FROM shader_features WHERE run_id IN :runs

-- name: forget_checksums
DELETE FROM checksums
WHERE run_id IN :runs AND relation IN ('trace_matches', 'shader_summaries', 'shader_features')
