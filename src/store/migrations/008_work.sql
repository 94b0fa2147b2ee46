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
