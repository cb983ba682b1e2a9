-- name: create_log
CREATE TABLE framehouse_migrations (
    name text PRIMARY KEY  -- a file of migrations/ that has been applied
)

-- name: applied
SELECT name FROM framehouse_migrations

-- name: log
INSERT INTO framehouse_migrations VALUES (:name)
