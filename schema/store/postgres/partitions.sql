-- name: home
-- No row if the run is in no range yet.
SELECT shard
FROM (SELECT * FROM run_ranges WHERE first_run <= :run ORDER BY first_run DESC LIMIT 1) AS nearest
WHERE end_run > :run

-- name: plan_range
-- The shards take turns. Ranges are aligned, so that one which a shard made before a crash kept
-- the coordinator from recording it is asked for again with the same bounds.
WITH chosen AS (
    SELECT (SELECT name FROM shards WHERE paused = 0
            ORDER BY (SELECT max(first_run) FROM run_ranges WHERE shard = name) NULLS FIRST, name
            LIMIT 1) AS shard
), sized AS (
    SELECT chosen.shard, CASE WHEN chosen.shard IS NULL THEN 1000 ELSE runs_in_range END AS size
    FROM chosen, warehouse
)
SELECT shard,
       greatest(:run - (:run - 1) % size,
                (SELECT max(end_run) FROM run_ranges WHERE first_run < :run)) AS first_run,
       least(:run - (:run - 1) % size + size,
             (SELECT min(first_run) FROM run_ranges WHERE first_run > :run)) AS end_run
FROM sized

-- name: add_range
INSERT INTO run_ranges VALUES (:first_run, :end_run, :shard) ON CONFLICT DO NOTHING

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

-- name: ranges
SELECT first_run, end_run, shard FROM run_ranges ORDER BY first_run

-- name: vacuum
SELECT format('VACUUM (SKIP_LOCKED) %I', concat(relname, '_', :first_run))
FROM pg_class
WHERE relname::text IN :tables AND pg_table_is_visible(oid)

-- name: captures_with_detail
SELECT DISTINCT capture_id FROM checksums WHERE run_id IN :runs AND detail = 1

-- name: stored_captures
SELECT DISTINCT run_id, capture_id FROM %s
WHERE run_id >= :first_run AND run_id < :end_run AND (:all = 1 OR run_id IN :runs)

-- name: delete_captures
DELETE FROM %s WHERE run_id IN :runs AND capture_id IN :captures
