-- name: configure
SET client_encoding = 'UTF8';
SET client_min_messages = error;
SET extra_float_digits = 3;
SET bytea_output = 'hex';
-- Compiling takes longer than our statements do.
SET jit = off;
-- Lets shards sum up their own rows.
SET enable_partitionwise_aggregate = on;
-- A machine that vanishes while it holds the writers' lock loses it within two minutes.
SET tcp_keepalives_idle = 60;
SET tcp_keepalives_interval = 10;
SET tcp_keepalives_count = 5;

-- name: inspect
SELECT count(*) AS objects, count(*) FILTER (WHERE relname = 'framehouse_migrations') AS ours
FROM pg_class
WHERE relnamespace = quote_ident(current_schema())::regnamespace AND relkind IN ('r', 'p', 'f', 'm')

-- name: begin_read
-- The SELECT takes the snapshot, after which the transaction cannot be made writable.
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
SELECT 1;

-- name: begin_write
-- Each statement must see what the writers before us committed. Whoever may act as the warehouse's
-- owner does, so that all tables have one.
BEGIN ISOLATION LEVEL READ COMMITTED;
SELECT set_config('role', pg_get_userbyid(owner), true)
FROM COALESCE((SELECT relowner FROM pg_class WHERE oid = to_regclass('framehouse_migrations')),
              (SELECT datdba FROM pg_database WHERE datname = current_database())) AS owner
WHERE pg_has_role(owner, 'MEMBER');

-- name: lock
-- The key is "framehou" in ASCII.
SELECT pg_advisory_xact_lock(7382069866089508725);

-- name: functions_of_run
SELECT n.id, n.name
FROM call_summaries AS s
JOIN names AS n ON n.name = s.function
WHERE s.run_id = :run AND s.capture_id = :capture AND s.program = -1

-- name: call_arrays
SELECT run_id, capture_id, first_call, frame, call_no, function_id, program, cpu_ns, cpu_start_ns,
       gpu_ns, gpu_start_ns, pixels, vsize_bytes, vsize_change_bytes, rss_pages, rss_change_pages
FROM call_arrays
WHERE run_id = $1 AND capture_id = $2 AND frame BETWEEN $3 AND $4
ORDER BY frame, first_call
