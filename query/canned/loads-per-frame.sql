-- For each frame of a run: its draws, texture uploads and shader compilations
-- :run integer  the run's id
SELECT f.frame, f.draws, COALESCE(l.textures, 0) AS textures, COALESCE(l.shaders, 0) AS shaders, f.cpu_ns
FROM measured_frames AS f
LEFT JOIN (
    SELECT frame,
           count(*) FILTER (WHERE function LIKE 'gl%Tex%Image%') AS textures,
           count(*) FILTER (WHERE function LIKE 'glCompileShader%') AS shaders
    FROM calls WHERE run_id = :run GROUP BY frame
) AS l ON l.frame = f.frame
WHERE f.run_id = :run
ORDER BY f.frame
