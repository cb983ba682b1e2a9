-- name: list
SELECT c.id AS capture, c.name, c.format, c.status,
       (SELECT CAST(sum(length(content)) AS bigint) FROM attachment_pieces
        WHERE run_id = :run AND capture_id = c.id) AS size_bytes,
       c.run_id AS run
FROM captures AS c
WHERE c.run_id = :run AND c.rank = :rank
ORDER BY c.id

-- name: content
SELECT content FROM attachment_pieces
WHERE run_id = :run AND capture_id = :capture
ORDER BY position
