-- The noisiest series: how much their runs, and their builds, scatter
-- :limit integer = 25  how many
SELECT s.device, s.workload, s.mode, r.branch, r.metric,
       100 * r.run_noise AS run_noise_pct, 100 * r.build_noise AS build_noise_pct
FROM series_records AS r
JOIN setups AS s ON s.id = r.setup_id
WHERE r.build_noise IS NOT NULL
ORDER BY r.run_noise * r.run_noise + r.build_noise * r.build_noise DESC, s.device, s.workload, r.metric
LIMIT :limit
