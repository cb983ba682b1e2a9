-- name: configure
SET client_encoding = 'UTF8';
SET client_min_messages = error;
SET extra_float_digits = 3;
SET bytea_output = 'hex';
-- Compiling takes longer than our statements do.
SET jit = off;

-- name: inspect
SELECT count(*) AS objects, count(*) FILTER (WHERE relname = 'framehouse_migrations') AS ours
FROM pg_class
WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p', 'f')

-- name: begin_read
-- The SELECT takes the snapshot, after which the transaction cannot be made writable.
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
SELECT 1;

-- name: lock
-- The key is "framehou" in ASCII.
SELECT pg_advisory_xact_lock(7382069866089508725);

-- name: range_around
SELECT (SELECT max(end_run) FROM run_ranges WHERE first_run <= :run) AS end_before,
       (SELECT min(first_run) FROM run_ranges WHERE first_run > :run) AS first_after

-- name: add_range
INSERT INTO run_ranges (first_run, end_run) VALUES (:first_run, :end_run)
