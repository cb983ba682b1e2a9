-- What each request of a run was doing, and when, on the run's clock. The phases are
--   0 in flight, where the trace does not say when it started   1 queued   2 runnable   3 running
--   4 a task waits for it
WITH lives AS (
    SELECT capture_id, engine_id, virtual_engine_id, process_id, context, seqno, spans, gpu_ns,
           queued_at_ns, COALESCE(ready_at_ns, handed_at_ns) AS ready_at_ns, started_at_ns,
           COALESCE(ended_at_ns, signalled_at_ns) AS done_at_ns
    FROM request_records WHERE run_id = :run
), phases AS (
    SELECT capture_id, engine_id, virtual_engine_id, process_id, context, seqno, 0 AS phase,
           COALESCE(ready_at_ns, queued_at_ns) AS start_ns,
           COALESCE(done_at_ns, ready_at_ns, queued_at_ns) AS end_ns
    FROM lives WHERE started_at_ns IS NULL
    UNION ALL
    SELECT capture_id, engine_id, virtual_engine_id, process_id, context, seqno, 1,
           queued_at_ns, COALESCE(ready_at_ns, started_at_ns)
    FROM lives
    UNION ALL
    SELECT capture_id, engine_id, virtual_engine_id, process_id, context, seqno, 2,
           ready_at_ns, started_at_ns
    FROM lives
    UNION ALL
    SELECT capture_id, engine_id, virtual_engine_id, process_id, context, seqno, 3,
           started_at_ns, started_at_ns + gpu_ns
    FROM lives WHERE spans = 1
    UNION ALL
    SELECT capture_id, engine_id, virtual_engine_id, process_id, context, seqno,
           CASE kind WHEN 0 THEN 3 WHEN 1 THEN 2 ELSE 4 END, start_ns, end_ns
    FROM request_intervals WHERE run_id = :run
)
SELECT e.name AS engine, v.name AS virtual_engine, p.name AS process, s.context, s.seqno, s.phase,
       s.start_ns + c.clock_offset_ns AS start_ns, s.end_ns - s.start_ns AS duration_ns
FROM phases AS s
JOIN captures AS c ON c.id = s.capture_id
LEFT JOIN names AS e ON e.id = s.engine_id
LEFT JOIN names AS v ON v.id = s.virtual_engine_id
LEFT JOIN names AS p ON p.id = s.process_id
WHERE (s.end_ns > s.start_ns OR (s.phase IN (0, 3) AND s.end_ns = s.start_ns))
  AND s.end_ns + c.clock_offset_ns >= :from_ns AND s.start_ns + c.clock_offset_ns <= :to_ns
ORDER BY 7, s.phase, s.context NULLS FIRST, s.seqno NULLS FIRST
