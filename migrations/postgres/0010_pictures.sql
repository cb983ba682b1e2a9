-- Checksums of what a replay rendered, and the steps and events of a change in them.

-- The frames of which a run in the mode 'pictures' took a snapshot.
CREATE TABLE pictures (
    run_id     bigint NOT NULL,            -- in runs
    capture_id bigint NOT NULL,            -- in captures
    frame      bigint NOT NULL,            -- from 0
    checksum   text COLLATE "C" NOT NULL,  -- the MD5 of its pixels, in lower case
    PRIMARY KEY (run_id, capture_id, frame)
);

-- For a change of picture: the first frame that looks different.
ALTER TABLE steps ADD COLUMN first_frame bigint;
CREATE INDEX steps_of_pictures ON steps (build_id) WHERE first_frame IS NOT NULL;

-- For a change of picture: a hash of the frames that changed, as they now look.
ALTER TABLE events ADD COLUMN picture text COLLATE "C";
