-- name: tables
-- Every column means what it does in the warehouse's relation of the same name.
CREATE TABLE runs (
    id INTEGER, device TEXT, workload TEXT, workload_version TEXT, variant TEXT, mode TEXT,
    branch TEXT, build TEXT, status TEXT, excluded INTEGER, captured_at TEXT, pruned INTEGER,
    note TEXT);
CREATE TABLE tags (
    run_id INTEGER, key TEXT, value TEXT);
CREATE TABLE captures (
    id INTEGER, run_id INTEGER, format TEXT, name TEXT, hash TEXT, status TEXT, problem TEXT,
    clock_offset_ns INTEGER);
CREATE TABLE diagnostics (
    run_id INTEGER, capture_id INTEGER, code TEXT, count INTEGER, detail TEXT);
CREATE TABLE measurements (
    run_id INTEGER, metric TEXT, value REAL);
CREATE TABLE frames (
    run_id INTEGER, capture_id INTEGER, stream TEXT, frame INTEGER, partial INTEGER,
    impossible INTEGER, start_ns INTEGER, duration_ns INTEGER, cpu_ns INTEGER, gpu_ns INTEGER,
    calls INTEGER, draws INTEGER, pixels INTEGER);
CREATE TABLE calls (
    run_id INTEGER, position INTEGER, frame INTEGER, call_no INTEGER, function TEXT,
    program INTEGER, cpu_start_ns INTEGER, cpu_ns INTEGER, gpu_start_ns INTEGER, gpu_ns INTEGER,
    pixels INTEGER, vsize_bytes INTEGER, vsize_change_bytes INTEGER, rss_pages INTEGER,
    rss_change_pages INTEGER);
CREATE TABLE grouped_call_stats (
    run_id INTEGER, grouped_by TEXT, function TEXT, program INTEGER, calls INTEGER, pixels INTEGER,
    cpu_ns INTEGER, cpu_mean_ns REAL, cpu_stddev_ns REAL, cpu_min_ns INTEGER, cpu_median_ns REAL,
    cpu_p90_ns REAL, cpu_p99_ns REAL, cpu_max_ns INTEGER, gpu_ns INTEGER, gpu_mean_ns REAL,
    gpu_stddev_ns REAL, gpu_min_ns INTEGER, gpu_median_ns REAL, gpu_p90_ns REAL, gpu_p99_ns REAL,
    gpu_max_ns INTEGER);
CREATE TABLE counters (
    run_id INTEGER, frame INTEGER, call_no INTEGER, metric TEXT, value REAL);
CREATE TABLE pictures (
    run_id INTEGER, frame INTEGER, checksum TEXT);
CREATE TABLE samples (
    run_id INTEGER, metric TEXT, source TEXT, time_ns INTEGER, duration_ns INTEGER, value REAL);
CREATE TABLE requests (
    run_id INTEGER, engine TEXT, context INTEGER, seqno INTEGER, process TEXT, virtual_engine TEXT,
    queued_at_ns INTEGER, ready_at_ns INTEGER, started_at_ns INTEGER, ended_at_ns INTEGER,
    gpu_ns INTEGER, wait_ns INTEGER, preemptions INTEGER);
CREATE TABLE engine_stats (
    run_id INTEGER, engine TEXT, requests INTEGER, busy_ns INTEGER, busy_pct REAL, wait_ns INTEGER);
CREATE TABLE shader_call_stats (
    run_id INTEGER, function TEXT, program INTEGER, shader TEXT, first_frame INTEGER,
    last_frame INTEGER, calls INTEGER, cpu_ns INTEGER, cpu_median_ns REAL, gpu_ns INTEGER,
    gpu_median_ns REAL);
CREATE TABLE shader_stats (
    run_id INTEGER, shader TEXT, stage TEXT, metric TEXT, value REAL, origin TEXT);
CREATE TABLE work_items (
    run_id INTEGER, position INTEGER, frame INTEGER, queue TEXT, depth INTEGER, kind TEXT,
    label TEXT, shader TEXT, start_ns INTEGER, duration_ns INTEGER, self_ns INTEGER);
CREATE TABLE work_stats (
    run_id INTEGER, kind TEXT, shader TEXT, items INTEGER, self_ns INTEGER, median_ns REAL,
    max_ns INTEGER);
CREATE TABLE program_bindings (
    workload TEXT, workload_version TEXT, program INTEGER, from_call_no INTEGER, hash TEXT,
    is_link INTEGER);
CREATE TABLE call_arguments (
    workload TEXT, workload_version TEXT, call_no INTEGER, function TEXT, arguments TEXT);
CREATE TABLE program_shaders (
    program_hash TEXT, shader_hash TEXT);
CREATE TABLE shaders (
    hash TEXT, stage TEXT, source TEXT);
CREATE TABLE builds (
    branch TEXT, build TEXT, position INTEGER);
CREATE TABLE metrics (
    name TEXT, unit TEXT, better TEXT);
CREATE VIEW function_stats AS SELECT * FROM grouped_call_stats WHERE grouped_by = 'function';
CREATE VIEW program_stats AS SELECT * FROM grouped_call_stats WHERE grouped_by = 'program';
CREATE VIEW call_stats AS SELECT * FROM grouped_call_stats WHERE grouped_by = 'pair';
CREATE VIEW programs AS
SELECT workload, workload_version, program, from_call_no AS link_call_no, hash
FROM program_bindings WHERE is_link = 1;

-- name: indexes
CREATE UNIQUE INDEX runs_by_id ON runs (id);
CREATE INDEX calls_by_frame ON calls (run_id, frame);
CREATE INDEX frames_by_run ON frames (run_id, frame);

-- name: builds
SELECT branch, build, position FROM builds AS b
WHERE EXISTS (SELECT 1 FROM runs WHERE id IN :runs AND branch = b.branch AND build = b.build)

-- name: metrics
SELECT name, unit, better FROM metrics
WHERE name IN (SELECT metric FROM measurements WHERE run_id IN :runs)

-- name: program_bindings
SELECT workload, workload_version, program, from_call_no, hash, is_link FROM program_bindings
WHERE (workload, workload_version) IN (SELECT workload, workload_version FROM runs WHERE id IN :runs)

-- name: call_arguments
SELECT workload, workload_version, call_no, function, arguments FROM call_arguments
WHERE (workload, workload_version) IN (SELECT workload, workload_version FROM runs WHERE id IN :runs)

-- name: program_shaders
SELECT program_hash, shader_hash FROM program_shaders
WHERE program_hash IN (
  SELECT hash FROM program_bindings
  WHERE (workload, workload_version) IN (SELECT workload, workload_version FROM runs WHERE id IN :runs))

-- name: shaders
SELECT hash, stage, source FROM shaders
WHERE hash IN (
  SELECT shader_hash FROM program_shaders JOIN program_bindings AS b ON b.hash = program_hash
  WHERE (workload, workload_version) IN (SELECT workload, workload_version FROM runs WHERE id IN :runs))

-- name: shader_call_stats
SELECT run_id, function, program, shader, first_frame, last_frame, calls, cpu_ns, cpu_median_ns,
       gpu_ns, gpu_median_ns
FROM shader_call_stats WHERE run_id = :run

-- name: shader_stats
SELECT run_id, shader, stage, metric, value, origin
FROM shader_stats WHERE run_id = :run

-- name: runs
SELECT id, device, workload, workload_version, variant, mode, branch, build, status, excluded,
       captured_at, pruned, note
FROM runs WHERE id = :run

-- name: tags
SELECT run_id, key, value
FROM tags WHERE run_id = :run

-- name: captures
SELECT id, run_id, format, name, hash, status, problem, clock_offset_ns
FROM captures WHERE run_id = :run

-- name: diagnostics
SELECT run_id, capture_id, code, count, detail
FROM diagnostics WHERE run_id = :run

-- name: measurements
SELECT run_id, metric, value
FROM measurements WHERE run_id = :run

-- name: frames
SELECT run_id, capture_id, stream, frame, partial, impossible, start_ns, duration_ns, cpu_ns,
       gpu_ns, calls, draws, pixels
FROM frames WHERE run_id = :run

-- name: calls
SELECT run_id, position, frame, call_no, function, program, cpu_start_ns, cpu_ns, gpu_start_ns,
       gpu_ns, pixels, vsize_bytes, vsize_change_bytes, rss_pages, rss_change_pages
FROM calls WHERE run_id = :run

-- name: grouped_call_stats
SELECT run_id, grouped_by, function, program, calls, pixels, cpu_ns, cpu_mean_ns, cpu_stddev_ns,
       cpu_min_ns, cpu_median_ns, cpu_p90_ns, cpu_p99_ns, cpu_max_ns, gpu_ns, gpu_mean_ns,
       gpu_stddev_ns, gpu_min_ns, gpu_median_ns, gpu_p90_ns, gpu_p99_ns, gpu_max_ns
FROM grouped_call_stats WHERE run_id = :run

-- name: counters
SELECT run_id, frame, call_no, metric, value
FROM counters WHERE run_id = :run

-- name: work_items
SELECT run_id, position, frame, queue, depth, kind, label, shader, start_ns, duration_ns, self_ns
FROM work_items WHERE run_id = :run

-- name: work_stats
SELECT run_id, kind, shader, items, self_ns, median_ns, max_ns
FROM work_stats WHERE run_id = :run

-- name: pictures
SELECT run_id, frame, checksum
FROM pictures WHERE run_id = :run

-- name: samples
SELECT run_id, metric, source, time_ns, duration_ns, value
FROM samples WHERE run_id = :run

-- name: requests
SELECT run_id, engine, context, seqno, process, virtual_engine, queued_at_ns, ready_at_ns,
       started_at_ns, ended_at_ns, gpu_ns, wait_ns, preemptions
FROM requests WHERE run_id = :run

-- name: engine_stats
SELECT run_id, engine, requests, busy_ns, busy_pct, wait_ns
FROM engine_stats WHERE run_id = :run
