-- What a metric's direction rests on, what tells that two captures are one, and which runs count.

-- What gave its direction: 'policy', 'results', 'name', 'default' (lower, as the name has no hint), or 'ambiguous' (neither, until something decides).
ALTER TABLE metrics ADD COLUMN basis text COLLATE "C" NOT NULL DEFAULT 'name';
-- The direction that a table of results last gave it.
ALTER TABLE metrics ADD COLUMN stated_better text COLLATE "C";

-- A column 'better' of the results that are stored was kept only as a tag.
UPDATE metrics SET stated_better = lower(t.value)
FROM (SELECT m.metric, max(m.run_id) AS run_id
      FROM tags
      JOIN measurement_records AS m ON m.run_id = tags.run_id
      JOIN captures AS c ON c.id = m.capture_id
      WHERE tags.key = 'better' AND lower(tags.value) IN ('lower', 'higher', 'neither')
        AND c.format = 'results'
      GROUP BY m.metric) AS latest
JOIN tags AS t ON t.run_id = latest.run_id AND t.key = 'better'
WHERE metrics.name = latest.metric;

-- The size of the text file that it was the first capture of, decompressed.
ALTER TABLE captures ADD COLUMN file_bytes bigint;
-- The hash of up to 4 KiB of that file, by which it is found when it has grown.
ALTER TABLE captures ADD COLUMN head_hash text COLLATE "C";
CREATE INDEX captures_by_head ON captures (head_hash, file_bytes) WHERE head_hash IS NOT NULL;

-- Relabelling could make two repetitions of one capture.
UPDATE run_records
SET excluded = 1, note = 'the same content as run ' || CAST(twins.first_id AS text)
FROM (SELECT r.id, min(r.id) OVER (PARTITION BY r.setup_id, r.build_id, c.hash) AS first_id
      FROM run_records AS r
      JOIN captures AS c ON c.id = r.primary_capture_id
      WHERE r.excluded = 0) AS twins
WHERE run_records.id = twins.id AND twins.id <> twins.first_id;

-- A replay of no frames was stored as complete.
UPDATE captures SET status = 'failed', problem = 'the replay rendered no frames'
WHERE status = 'complete' AND format LIKE 'glretrace-%' AND EXISTS (
    SELECT 1 FROM measurement_records AS m
    WHERE m.run_id = captures.run_id AND m.metric = 'frames' AND m.capture_id = captures.id
      AND m.value = 0);
UPDATE run_records SET status = 'failed'
WHERE primary_capture_id IN (SELECT id FROM captures WHERE problem = 'the replay rendered no frames');
