-- For a farm of many setups. The view setup_status is made again too.

-- This is runs.counted. Without it, the planner expects one run in 200 to count.
CREATE STATISTICS run_records_counted
ON (CASE WHEN status = 'complete' AND excluded = 0 THEN 1 ELSE 0 END) FROM run_records;
ANALYZE run_records;
