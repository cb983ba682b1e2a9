-- The noisiest series: how much their runs, and their builds, scatter
-- :limit integer = 25  how many
SELECT r.device, r.workload, r.mode, r.branch, r.metric,
       100 * r.run_noise AS run_noise_pct, 100 * r.build_noise AS build_noise_pct
FROM series_stats AS r
WHERE r.build_noise IS NOT NULL
ORDER BY r.run_noise * r.run_noise + r.build_noise * r.build_noise DESC, r.device, r.workload, r.metric
LIMIT :limit
