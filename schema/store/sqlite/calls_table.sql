-- name: declare
-- From frame on, the columns hold the fields of a Call; calls_table.c maps them.
CREATE TABLE calls (
    run_id             INTEGER,  -- in runs
    capture_id         INTEGER,  -- in captures
    position           INTEGER,  -- from 0, in the order of the replay
    frame              INTEGER,  -- as in frames
    call_no            INTEGER,  -- its number in the trace; a looped frame repeats them
    function           TEXT,     -- the GL function
    program            INTEGER,  -- the program bound before the call; 0 is none
    cpu_start_ns       INTEGER,  -- since the first context became current
    cpu_ns             INTEGER,  -- elapsed around the call, as captured
    gpu_start_ns       INTEGER,  -- since the same moment, on the GPU's clock
    gpu_ns             INTEGER,  -- from a timer query, as captured
    pixels             INTEGER,  -- samples that passed
    vsize_bytes        INTEGER,  -- the size of the process before the call
    vsize_change_bytes INTEGER,  -- what the call added to it
    rss_pages          INTEGER,  -- its resident part before the call
    rss_change_pages   INTEGER   -- what the call added to that
)

-- name: blocks
SELECT b.run_id, b.capture_id, b.first_call, b.calls, b.first_frame, b.last_frame, c.unmeasured,
       b.packed
FROM "%w".call_blocks AS b INDEXED BY call_blocks_by_run
CROSS JOIN "%w".captures AS c ON c.id = b.capture_id
WHERE b.run_id BETWEEN ?1 AND ?2 AND b.last_frame >= ?3 AND b.first_frame <= ?4
ORDER BY b.run_id, b.first_call
