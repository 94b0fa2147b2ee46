-- What developers said of lines of runs' logs. A mark outlives its run, since later rankings learn from it.
CREATE TABLE cause_marks (
    project TEXT NOT NULL,
    run_id TEXT NOT NULL,
    line BIGINT NOT NULL,
    vote BIGINT NOT NULL,      -- 1 right, -1 wrong, 0 withdrawn: the row stays, so that a merge cannot bring it back
    signature BIGINT NOT NULL, -- of the line
    rival BIGINT NOT NULL,     -- the signature of the line that was ranked first in that run, or 0
    text TEXT NOT NULL,
    marked_at BIGINT NOT NULL,
    PRIMARY KEY (project, run_id, line)
);
CREATE INDEX cause_marks_by_time ON cause_marks (project, marked_at);
