-- name: run
SELECT has_work, pruned FROM runs WHERE id = :run

-- name: pairs
SELECT kind, shader, items, self_ns, median_ns, max_ns FROM work_stats WHERE run_id = :run
ORDER BY kind, shader NULLS FIRST

-- name: sites
-- This and the next are summed up further, by the columns that they are ordered by.
SELECT kind, label, shader, items, self_ns FROM work_sites WHERE run_id = :run
ORDER BY CASE :by WHEN 'label' THEN label WHEN 'shader' THEN shader ELSE kind END NULLS FIRST,
         shader NULLS FIRST

-- name: sites_in_frames
SELECT kind, label, shader, count(*) AS items, CAST(sum(self_ns) AS bigint) AS self_ns
FROM work_items WHERE run_id = :run AND frame >= :first AND frame <= :last
GROUP BY kind, label, shader
ORDER BY CASE :by WHEN 'label' THEN label WHEN 'shader' THEN shader ELSE kind END NULLS FIRST,
         shader NULLS FIRST

-- name: items
SELECT frame, queue, depth, kind, label, shader, start_ns, duration_ns, self_ns
FROM work_items
WHERE run_id = :run AND (:whole = 1 OR (frame >= :first AND frame <= :last)) AND kind IN :kinds
ORDER BY self_ns DESC, position
LIMIT :most

-- name: in_window
-- For timelines. Outer items come before those inside them.
SELECT queue, depth, kind, label, shader, frame, start_ns, duration_ns, self_ns
FROM work_items
WHERE run_id = :run AND (:whole = 1 OR (frame >= :first AND frame <= :last))
ORDER BY position
