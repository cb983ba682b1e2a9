-- name: pairs
-- The builds to compare, each with the one before it: across open regressions, then those that are
-- selected, then across other steps, then the rest; newest first among each.
SELECT p.setup_id, p.base_build_id, p.build_id,
       s.device, s.workload, s.workload_version, s.variant, s.mode, p.branch, p.build,
       base.branch AS base_branch, p.base_build,
       CASE WHEN min(p.urgency) > 0 AND p.build IN :build THEN 1 ELSE min(p.urgency) END AS urgency
FROM (
    SELECT setup_id, branch, previous_build_id AS base_build_id, build_id,
           previous_build AS base_build, build, 0 AS urgency
    FROM regressions WHERE setup_id IN :setups
    UNION ALL
    SELECT setup_id, branch, previous_build_id, build_id, previous_build, build, 2
    FROM changes WHERE setup_id IN :setups
    UNION ALL
    SELECT setup_id, branch, base_build_id, build_id, base_build, build, 3
    FROM build_comparison WHERE setup_id IN :setups
) AS p
JOIN setups AS s ON s.id = p.setup_id
JOIN builds AS b ON b.build_id = p.build_id
JOIN builds AS base ON base.build_id = p.base_build_id
WHERE (:any_branch = 1 OR p.branch IN :branch)
GROUP BY p.setup_id, p.base_build_id, p.build_id, s.device, s.workload, s.workload_version,
         s.variant, s.mode, p.branch, p.build, base.branch, p.base_build, b.position
ORDER BY urgency, b.position DESC, p.setup_id, p.build_id, p.base_build_id
