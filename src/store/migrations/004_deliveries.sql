-- The last verdict of a run that was sent to a channel, so that none is sent twice and a warning can be corrected.
CREATE TABLE deliveries (
    project TEXT NOT NULL,
    run_id TEXT NOT NULL,
    channel TEXT NOT NULL,
    state BIGINT NOT NULL, -- 1 a warning, 2 cancelled, 3 passed, 4 failed
    PRIMARY KEY (project, run_id, channel),
    FOREIGN KEY (project, run_id) REFERENCES runs (project, id) ON DELETE CASCADE ON UPDATE CASCADE
);
