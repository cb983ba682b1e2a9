-- Those of two builds of a setup, in the order in which they ran.
SELECT id, build_id FROM runs WHERE id IN :runs
ORDER BY COALESCE(captured_at, stored_at), id
