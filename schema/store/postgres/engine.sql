-- name: configure
-- For one transaction: behind a pooler, the next may get another session, and others get this one.
SET LOCAL client_min_messages = error;
SET LOCAL extra_float_digits = 3;
SET LOCAL bytea_output = 'hex';
-- Compiling takes longer than our statements do.
SET LOCAL jit = off;
-- They read recent rows by key. The default, which is for a cold disk, has whole tables read instead.
SET LOCAL random_page_cost = 1.1;
-- Lets shards sum up their own rows.
SET LOCAL enable_partitionwise_aggregate = on;
-- A machine that vanishes while it holds the writers' lock loses it within two minutes.
SET LOCAL tcp_keepalives_idle = 60;
SET LOCAL tcp_keepalives_interval = 10;
SET LOCAL tcp_keepalives_count = 5;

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
-- owner does, so that all tables have one. From PostgreSQL 16, not every member may.
BEGIN ISOLATION LEVEL READ COMMITTED;
SELECT set_config('role', pg_get_userbyid(owner), true)
FROM COALESCE((SELECT relowner FROM pg_class WHERE oid = to_regclass('framehouse_migrations')),
              (SELECT datdba FROM pg_database WHERE datname = current_database())) AS owner
WHERE pg_has_role(owner, CASE WHEN current_setting('server_version_num')::integer >= 160000
                              THEN 'SET' ELSE 'MEMBER' END);

-- name: other_owner
SELECT relowner::regrole::text AS owner, quote_ident(current_user) AS role
FROM pg_class
WHERE oid = to_regclass('framehouse_migrations') AND pg_get_userbyid(relowner) <> current_user

-- name: begin_attempt
SAVEPOINT attempt;

-- name: undo_attempt
ROLLBACK TO attempt;
RELEASE attempt;

-- name: lock
-- The key is "framehou" in ASCII.
SELECT pg_advisory_xact_lock(7382069866089508725);

-- name: lock_soon
SAVEPOINT attempt;
SET LOCAL lock_timeout = %d;
SELECT pg_advisory_xact_lock(7382069866089508725);
SET LOCAL lock_timeout TO DEFAULT;
RELEASE attempt;

-- name: lock_holder
SELECT format('%s (role %s, server process %s)',
              COALESCE(NULLIF(application_name, ''), 'another program'), usename, pid) AS description
FROM pg_locks
JOIN pg_stat_activity USING (pid)
WHERE locktype = 'advisory' AND granted AND database = datid AND datname = current_database()
  AND (classid::bigint << 32 | objid::bigint) = 7382069866089508725

-- name: analyze_changed
-- Waiting until a table's rows have doubled keeps the work in proportion to what is stored. Updates
-- matter because builds are stored without a position, and get theirs in the fit.
-- Partitions are read by run_id, which needs no statistics. A lock is most likely autovacuum's.
SELECT format('ANALYZE (SKIP_LOCKED) %I', relname)
FROM pg_class
CROSS JOIN greatest(reltuples, 0) AS known_rows
WHERE relnamespace = quote_ident(current_schema())::regnamespace AND relkind = 'r'
  AND NOT relispartition AND pg_has_role(relowner, 'USAGE')
  AND (pg_stat_get_live_tuples(oid) + pg_stat_get_xact_tuples_inserted(oid)
           - pg_stat_get_xact_tuples_deleted(oid) > 2 * known_rows
       OR pg_stat_get_xact_tuples_updated(oid) > 5 + known_rows / 2)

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
