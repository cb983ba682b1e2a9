-- name: configure
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = OFF;
PRAGMA journal_size_limit = 0;
-- A commit that has been reported survives a power cut.
PRAGMA synchronous = FULL;
PRAGMA query_only = ON;

-- name: usual_cache
PRAGMA cache_size = -16384;

-- name: wide_cache
-- The hashes of two million captures.
PRAGMA cache_size = -98304;

-- name: work_alone
PRAGMA locking_mode = EXCLUSIVE;

-- name: inspect
SELECT count(*) AS objects, count(*) FILTER (WHERE name = 'framehouse_migrations') AS ours
FROM sqlite_schema

-- name: prepare_new_file
-- These can be chosen only before the first table is made.
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = INCREMENTAL;

-- name: allow_writing
PRAGMA query_only = OFF;

-- name: forbid_writing
PRAGMA query_only = ON;

-- name: use_wal
PRAGMA journal_mode = WAL;

-- name: reclaim_space
PRAGMA incremental_vacuum;

-- name: check
PRAGMA integrity_check(1)

-- name: blocks
SELECT run_id, capture_id, first_call, calls, first_frame, last_frame, packed
FROM call_blocks
WHERE run_id = :run AND last_frame >= :first_frame AND first_frame <= :last_frame
ORDER BY first_call
