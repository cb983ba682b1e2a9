-- What each request of a run was doing, and when, on the run's clock. The phases are
--   0 in flight, where the trace does not say when it started   1 queued   2 runnable   3 running
--   4 a task waits for it
-- A request is runnable before it starts, and again while it is preempted.
WITH lives AS (
    SELECT engine, virtual_engine, process, context, seqno, spans, gpu_ns,
           queued_at_ns, COALESCE(ready_at_ns, handed_at_ns) AS ready_at_ns, started_at_ns,
           COALESCE(ended_at_ns, signalled_at_ns) AS done_at_ns
    FROM requests WHERE run_id = :run
), phases AS (
    SELECT engine, virtual_engine, process, context, seqno, 0 AS phase,
           COALESCE(ready_at_ns, queued_at_ns) AS start_ns,
           COALESCE(done_at_ns, ready_at_ns, queued_at_ns) AS end_ns, 0 AS preempted
    FROM lives WHERE started_at_ns IS NULL
    UNION ALL
    SELECT engine, virtual_engine, process, context, seqno, 1,
           queued_at_ns, COALESCE(ready_at_ns, started_at_ns), 0
    FROM lives
    UNION ALL
    SELECT engine, virtual_engine, process, context, seqno, 2, ready_at_ns, started_at_ns, 0
    FROM lives
    UNION ALL
    SELECT engine, virtual_engine, process, context, seqno, 3,
           started_at_ns, started_at_ns + gpu_ns, 0
    FROM lives WHERE spans = 1
    UNION ALL
    SELECT engine, virtual_engine, process, context, seqno,
           CASE kind WHEN 0 THEN 3 WHEN 1 THEN 2 ELSE 4 END, start_ns, end_ns,
           CASE kind WHEN 1 THEN 1 ELSE 0 END
    FROM request_parts WHERE run_id = :run
)
SELECT engine, virtual_engine, process, context, seqno, phase, start_ns,
       end_ns - start_ns AS duration_ns, preempted
FROM phases
WHERE (end_ns > start_ns OR (phase IN (0, 3) AND end_ns = start_ns))
  AND end_ns >= :from_ns AND start_ns <= :to_ns
ORDER BY start_ns, phase, context NULLS FIRST, seqno NULLS FIRST
