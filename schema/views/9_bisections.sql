-- The runs that a bisection rests on: the complete ones of its setup, also from earlier commands.
CREATE VIEW bisection_runs AS
SELECT t.bisection_id,  -- in bisections
       t.run_id, t.turn, r.build, t.place,
       t.percent,       -- what was followed, against the good end; NULL if the run lacks it, or from 0.
                        -- For a picture: 0 if it is the good end's, 100 if the bad end's, else between
       r.branch, r.build_id
FROM bisection_turns AS t
JOIN runs AS r ON r.id = t.run_id;

-- Internal: the commits that a bisection ran, each with the labels of its first run.
CREATE VIEW bisection_places AS
SELECT t.bisection_id, t.place, r.device, r.workload, r.workload_version, r.variant, r.mode,
       r.branch, r.build, r.setup_id, r.build_id
FROM (SELECT bisection_id, place, min(run_id) AS run_id FROM bisection_turns
      GROUP BY bisection_id, place) AS t
JOIN runs AS r ON r.id = t.run_id;

-- How each bisection ended. See docs/bisect.md.
CREATE VIEW bisections AS
SELECT b.id, good.device, good.workload, good.workload_version, good.variant, good.mode,
       good.branch,                       -- the good end's; bisection_runs has each commit's
       good.build AS good_build,          -- the older end
       bad.build AS bad_build,            -- the newer end
       b.commits, b.metric, b.function, b.program, b.shader, b.outcome, b.conclusion,
       step.build,                        -- the first bad commit that could be run; NULL if no step is placed
       previous.build AS previous_build,  -- the last good one
       later.build AS second_build,       -- the commit of the second step, if the change came in two
       b.percent,
       (SELECT count(*) FROM bisection_turns WHERE bisection_id = b.id) AS replays,  -- its rows in bisection_runs
       b.finished_at, good.setup_id,
       step.build_id,                     -- in builds
       previous.build_id AS previous_build_id,  -- in builds
       b.place,                           -- that of build, from 0 for the good end
       b.previous_place,                  -- that of previous_build
       b.second_place                     -- that of second_build
FROM bisection_records AS b
JOIN bisection_places AS good ON good.bisection_id = b.id AND good.place = 0
JOIN bisection_places AS bad ON bad.bisection_id = b.id AND bad.place = b.commits
LEFT JOIN bisection_places AS step ON step.bisection_id = b.id AND step.place = b.place
LEFT JOIN bisection_places AS previous
       ON previous.bisection_id = b.id AND previous.place = b.previous_place
LEFT JOIN bisection_places AS later ON later.bisection_id = b.id AND later.place = b.second_place;
