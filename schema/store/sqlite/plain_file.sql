-- name: begin
-- A file that is not finished is thrown away, so it needs no journal.
PRAGMA journal_mode = OFF;
BEGIN;

-- name: commit
COMMIT;
