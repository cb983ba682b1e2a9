-- name: count
SELECT count(*) FROM run_ranges WHERE shard IS NULL

-- name: next_step
-- The oldest local ranges that can become one: no shard's range lies between them, and they are in
-- the same doubling of the ids, as they would be if they were made today.
WITH placed AS (
    SELECT first_run, end_run, shard, count(shard) OVER (ORDER BY first_run) AS ranges_on_shards,
           floor(log(2, greatest((first_run - 1) / 1000, 1))) AS doubling
    FROM run_ranges
), numbered AS (
    SELECT *, row_number() OVER (PARTITION BY ranges_on_shards, doubling ORDER BY first_run) AS place
    FROM placed WHERE shard IS NULL
)
SELECT min(first_run) AS first_run, max(end_run) AS end_run
FROM numbered
WHERE place <= :ranges
GROUP BY ranges_on_shards, doubling
HAVING count(*) > 1
ORDER BY first_run
LIMIT 1

-- name: exclude_readers
-- A snapshot from before the move would find the rows in neither place. So this waits for commands
-- that have looked a run up, and holds up those that are about to open the warehouse.
SELECT 'LOCK TABLE framehouse_migrations, run_records, '
       || string_agg(format('ONLY %I', relname), ', ' ORDER BY relname)
FROM pg_class
WHERE relname::text IN :tables AND pg_table_is_visible(oid)

-- name: move_rows
-- The first range's partition takes the rows of the others.
SELECT format('ALTER TABLE %1$I DETACH PARTITION %2$I;
               INSERT INTO %2$I SELECT * FROM %1$I WHERE run_id >= %3$s AND run_id < %4$s;
               DROP TABLE %5$s;
               ALTER TABLE %1$I ATTACH PARTITION %2$I FOR VALUES FROM (%3$s) TO (%4$s)',
              t.relname, concat(t.relname, '_', :first_run), :first_run, :end_run,
              string_agg(quote_ident(concat(t.relname, '_', r.first_run)), ', '))
FROM pg_class AS t
JOIN run_ranges AS r ON r.first_run > :first_run AND r.first_run < :end_run
WHERE t.relname::text IN :tables AND pg_table_is_visible(t.oid)
GROUP BY t.relname

-- name: record
WITH joined AS (DELETE FROM run_ranges WHERE first_run > :first_run AND first_run < :end_run)
UPDATE run_ranges SET end_run = :end_run WHERE first_run = :first_run
