-- The servers' background work. Times are microseconds since 1970.
CREATE TABLE work (
    project TEXT NOT NULL, -- '' for work on the whole store
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    detail TEXT,
    due_at BIGINT NOT NULL, -- when it may be claimed; of claimed work, the end of the lease
    claim TEXT,
    again_at BIGINT, -- set if it was added again while claimed
    attempts BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (project, kind, name)
);
CREATE INDEX work_by_time ON work (kind, due_at);

-- What servers have sent of recent runs. Unlike `deliveries`, it stays when a fuller record replaces the run.
CREATE TABLE dispatches (
    project TEXT NOT NULL,
    run_id TEXT NOT NULL,
    channel TEXT NOT NULL, -- '' once every channel has it
    state BIGINT NOT NULL, -- as in deliveries
    outcome TEXT NOT NULL, -- the run's, then
    sent_at BIGINT NOT NULL,
    PRIMARY KEY (project, run_id, channel)
);

-- When a server last tried to fit a job's own model.
CREATE TABLE trainings (
    project TEXT NOT NULL,
    job TEXT NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (project, job)
);
