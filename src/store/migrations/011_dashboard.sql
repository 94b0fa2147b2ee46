-- These two are derived from the runs; src/logs/runs/tallies.h says what the counts mean.
CREATE TABLE run_tallies (
    project TEXT NOT NULL,
    run_id TEXT NOT NULL,
    job TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    day BIGINT NOT NULL,
    signature BIGINT, -- of a failure's first cause
    passed BIGINT NOT NULL,
    false_alarms BIGINT NOT NULL,
    caught BIGINT NOT NULL,
    missed BIGINT NOT NULL,
    stopped BIGINT NOT NULL,
    saved BIGINT NOT NULL,
    savable BIGINT NOT NULL,
    PRIMARY KEY (project, run_id),
    FOREIGN KEY (project, run_id) REFERENCES runs (project, id) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE INDEX run_tallies_by_cause ON run_tallies (project, signature, started_at, run_id) WHERE signature IS NOT NULL;

CREATE TABLE job_tallies (
    project TEXT NOT NULL,
    level BIGINT NOT NULL, -- 0 the project's day, with '' as its job; 1 a job's day; 2 a job's 16 days from `day`
    day BIGINT NOT NULL,
    job TEXT NOT NULL,
    passed BIGINT NOT NULL,
    false_alarms BIGINT NOT NULL,
    caught BIGINT NOT NULL,
    missed BIGINT NOT NULL,
    stopped BIGINT NOT NULL,
    saved BIGINT NOT NULL,
    savable BIGINT NOT NULL,
    PRIMARY KEY (project, level, day, job)
);

-- What a command learned from the repository, for readers that have none. src/changes/assessments.h gives the kinds.
CREATE TABLE assessments (
    project TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    recorded_at BIGINT NOT NULL,
    score DOUBLE PRECISION NOT NULL,
    document TEXT NOT NULL, -- a JSON object
    PRIMARY KEY (project, kind, name)
);
CREATE INDEX assessments_by_score ON assessments (project, kind, score, recorded_at, name);
CREATE INDEX assessments_by_age ON assessments (project, recorded_at);

-- A cache: see src/app/dashboard/digest.h. Any row may be deleted at any time.
CREATE TABLE digests (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    program TEXT NOT NULL, -- the version that made it
    stamp BIGINT NOT NULL,
    checked_at BIGINT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (project, name)
);

CREATE INDEX test_parts_by_run ON test_parts (project, run, job);
CREATE INDEX test_parts_by_age ON test_parts (project, stored_at, tests);
CREATE INDEX defects_by_state ON defects (project, resolution, created, id);
