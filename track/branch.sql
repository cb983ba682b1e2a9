-- name: placed_builds
SELECT id, build FROM build_records
WHERE branch = :branch AND position IS NOT NULL
ORDER BY position, id

-- name: count_setups
SELECT count(*) FROM setups
