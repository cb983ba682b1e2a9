-- name: runs
SELECT * FROM runs WHERE setup_id IN :setups AND build_id IN :builds ORDER BY id
