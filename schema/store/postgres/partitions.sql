-- name: home
-- No row if the run is in no range yet.
SELECT first_run, end_run, shard, to_regclass('call_arrays_' || first_run) IS NOT NULL AS ready
FROM (SELECT * FROM run_ranges WHERE first_run <= :run ORDER BY first_run DESC LIMIT 1) AS nearest
WHERE end_run > :run

-- name: open_range
-- The shards take turns. A query with no run_id locks every partition, so ranges grow and stay few.
-- A local one spans as many ids as came before it. Those of the shards grow by about half in each
-- round of turns, and with the captures: each pause skips ids, and would make the next range longer.
WITH chosen AS (
    SELECT (SELECT name FROM shards WHERE paused = 0
            ORDER BY (SELECT max(first_run) FROM run_ranges WHERE shard = name) NULLS FIRST, name
            LIMIT 1) AS shard
), wanted AS (
    SELECT chosen.shard, CASE WHEN chosen.shard IS NULL THEN 1000 ELSE runs_in_range END AS unit,
           CASE WHEN chosen.shard IS NULL THEN :run - 1
                ELSE (next_id - 1) / (SELECT 2 * NULLIF(count(*), 0) FROM shards) END AS ids
    FROM chosen, warehouse, id_sequences
    WHERE id_sequences.name = 'capture'
), aligned AS (
    SELECT shard, :run - (:run - 1) % unit AS start, greatest(ids / unit, 1) * unit AS size
    FROM wanted
)
INSERT INTO run_ranges (first_run, end_run, shard)
SELECT greatest(start, (SELECT max(end_run) FROM run_ranges WHERE first_run < :run)),
       least(start + size, (SELECT min(first_run) FROM run_ranges WHERE first_run > :run)), shard
FROM aligned
RETURNING first_run, shard

-- name: drop_strays
-- On a shard: ranges in the way, which a crash kept an earlier release's coordinator from recording.
-- They are empty, and the check makes sure.
SELECT format('ALTER TABLE %1$I ADD CONSTRAINT is_empty CHECK (false); DROP TABLE %1$I;
               DELETE FROM run_ranges WHERE first_run = %2$s',
              concat(t.relname, '_', r.first_run), r.first_run)
FROM pg_class AS t
JOIN run_ranges AS r ON r.first_run < :end_run AND r.end_run > :first_run
WHERE t.relname::text IN :tables AND pg_table_is_visible(t.oid)
  AND (r.first_run, r.end_run) <> (:first_run, :end_run)

-- name: add_range
INSERT INTO run_ranges (first_run, end_run) VALUES (:first_run, :end_run) ON CONFLICT DO NOTHING

-- name: create_missing
-- Attaching, unlike CREATE TABLE ... PARTITION OF, does not wait for those who use the parent.
SELECT CASE WHEN r.shard IS NULL
       THEN format('CREATE TABLE %1$I (LIKE %2$I INCLUDING ALL); CREATE INDEX ON %1$I (%3$s);',
                   partition, t.relname,
                   CASE t.relname WHEN 'call_arrays' THEN 'run_id, frame, first_call' ELSE 'run_id' END)
       ELSE format('CREATE FOREIGN TABLE %I (%s) SERVER %I OPTIONS (schema_name %L);', partition,
                   (SELECT string_agg(concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod),
                                                'COLLATE ' || NULLIF(attcollation, 0)::regcollation,
                                                CASE WHEN attnotnull THEN 'NOT NULL' END),
                                      ', ' ORDER BY attnum)
                    FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped),
                   r.shard, s.schema_name)
       END || format('ALTER TABLE %I ATTACH PARTITION %I FOR VALUES FROM (%s) TO (%s)',
                     t.relname, partition, r.first_run, r.end_run)
FROM pg_class AS t
CROSS JOIN run_ranges AS r
CROSS JOIN concat(t.relname, '_', r.first_run) AS partition
LEFT JOIN shards AS s ON s.name = r.shard
WHERE t.relname::text IN :tables AND pg_table_is_visible(t.oid) AND to_regclass(partition) IS NULL
  AND (r.first_run = :first_run OR to_regclass('call_arrays_' || r.first_run) IS NOT NULL)

-- name: ranges
SELECT first_run, end_run, shard FROM run_ranges ORDER BY first_run

-- name: vacuum
SELECT format('VACUUM (SKIP_LOCKED) %I', partition)
FROM pg_class
CROSS JOIN concat(relname, '_', :first_run) AS partition
WHERE relname::text IN :tables AND pg_table_is_visible(oid) AND to_regclass(partition) IS NOT NULL

-- name: captures_with_detail
SELECT DISTINCT capture_id FROM checksums WHERE run_id IN :runs AND detail = 1

-- name: stored_captures
SELECT DISTINCT run_id, capture_id FROM %s
WHERE run_id >= :first_run AND run_id < :end_run AND (:all = 1 OR run_id IN :runs)

-- name: delete_captures
DELETE FROM %s WHERE run_id IN :runs AND capture_id IN :captures
