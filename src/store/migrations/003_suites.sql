-- Builds follow each other by (started_at, stored_at).
CREATE TABLE test_builds (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    lineage TEXT NOT NULL, -- '' for the default branch, else its branch
    branch TEXT,
    commit_sha TEXT,
    started_at BIGINT NOT NULL,
    stored_at BIGINT NOT NULL,
    PRIMARY KEY (project, id)
);
CREATE INDEX test_builds_by_time ON test_builds (project, lineage, started_at, stored_at);
CREATE INDEX test_builds_by_age ON test_builds (project, stored_at);
CREATE INDEX test_builds_by_commit ON test_builds (project, commit_sha);

-- One imported report. src/suites/history/part_blob.c gives the blobs' layout.
CREATE TABLE test_parts (
    project TEXT NOT NULL,
    build_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    job TEXT NOT NULL, -- '' where it is not known, as is `run`
    run TEXT NOT NULL,
    attempt BIGINT NOT NULL,
    stored_at BIGINT NOT NULL,
    tests BIGINT NOT NULL,
    stored_bytes BIGINT NOT NULL,
    troubles BYTEA, -- the failed and flaky results alone, or NULL if there are none
    results BYTEA NOT NULL,
    PRIMARY KEY (project, build_id, digest),
    FOREIGN KEY (project, build_id) REFERENCES test_builds (project, id) ON DELETE CASCADE
);
CREATE INDEX test_parts_by_digest ON test_parts (project, digest, build_id);

-- A cache of the default branch's builds up to the given one. Whoever adds to one of those must delete the row.
CREATE TABLE test_memories (
    project TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    stored_at BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (project)
);
