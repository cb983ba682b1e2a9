-- name: identity
SELECT id, shard, runs_in_range, current_schema()::text AS schema_name,
       current_setting('is_superuser') = 'on' AS superuser
FROM warehouse

-- name: addresses
-- The foreign server has the address, so that ALTER SERVER is all it takes to move a shard.
SELECT s.name, s.paused, w.id AS warehouse,
       max(option_value) FILTER (WHERE option_name = 'host') AS host,
       max(option_value) FILTER (WHERE option_name = 'port') AS port,
       max(option_value) FILTER (WHERE option_name = 'dbname') AS dbname
FROM shards AS s
JOIN pg_foreign_server ON srvname = s.name
CROSS JOIN pg_options_to_table(srvoptions)
CROSS JOIN warehouse AS w
GROUP BY s.name, w.id
ORDER BY s.name

-- name: contents
SELECT (SELECT count(*) FROM run_ranges WHERE shard IS NOT DISTINCT FROM :name) AS ranges,
       (SELECT count(DISTINCT run_id)
        FROM run_ranges
        JOIN checksums ON run_id >= first_run AND run_id < end_run AND detail = 1
        WHERE shard IS NOT DISTINCT FROM :name) AS runs

-- name: probe
-- Goes to the run's shard, and finds nothing there.
SELECT 1 FROM call_arrays WHERE run_id = :run AND frame < 0

-- name: size
SELECT pg_database_size(current_database())

-- name: claim
-- On the shard: it must never have been used, unless this is a second attempt.
UPDATE warehouse SET id = :warehouse, shard = :name
WHERE (id = :warehouse AND shard = :name)
   OR (id <> :warehouse AND shard IS NULL AND NOT EXISTS (SELECT FROM shards)
       AND NOT EXISTS (SELECT FROM id_sequences WHERE next_id > 1))
RETURNING 1

-- name: create_server
-- No password is stored: the coordinator's server looks it up in its own ~/.pgpass, which only a
-- superuser may allow. Importing no table tries the connection, as the warehouse's owner.
SELECT format('SET LOCAL ROLE NONE;
               CREATE EXTENSION IF NOT EXISTS postgres_fdw;
               CREATE SERVER %1$I FOREIGN DATA WRAPPER postgres_fdw
                   OPTIONS (host %2$L, port %3$L, dbname %4$L, sslmode %5$L, connect_timeout ''10'',
                            async_capable ''true'', fetch_size ''500'');
               CREATE USER MAPPING FOR PUBLIC SERVER %1$I
                   OPTIONS (user %6$L, password_required ''false'');
               GRANT USAGE ON FOREIGN SERVER %1$I TO %7$I;
               SET LOCAL ROLE %7$I;
               IMPORT FOREIGN SCHEMA %8$I LIMIT TO (no_table) FROM SERVER %1$I INTO %9$I',
              :name, :host, :port, :dbname, :sslmode, :user, current_user, :schema_name,
              current_schema())

-- name: add
WITH sized AS (UPDATE warehouse SET runs_in_range = :runs_in_range)
INSERT INTO shards (name, schema_name) VALUES (:name, :schema_name)

-- name: set_paused
UPDATE shards SET paused = :paused WHERE name = :name

-- name: leave_closed_ranges
-- New ids skip what is left of a range on a paused shard, or on the coordinator once shards work.
UPDATE id_sequences SET next_id = r.end_run
FROM run_ranges AS r
LEFT JOIN shards AS s ON s.name = r.shard
WHERE id_sequences.name = 'run' AND next_id >= r.first_run AND next_id < r.end_run
  AND (s.paused = 1 OR (r.shard IS NULL AND EXISTS (SELECT FROM shards WHERE paused = 0)))
