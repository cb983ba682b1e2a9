-- name: count_rows
SELECT COALESCE(sum(row_count), 0) FROM checksums WHERE run_id = :run AND relation = :relation
