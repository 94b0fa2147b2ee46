-- Times are microseconds since 1970, and 0 where they are not known.

CREATE TABLE runs (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    job TEXT NOT NULL,
    name TEXT,
    attempt BIGINT NOT NULL,
    branch TEXT,
    lineage TEXT NOT NULL, -- whose memory it teaches: '' for the default branch, else its branch
    commit_sha TEXT,
    pull_request TEXT,
    source_branch TEXT, -- of its pull request
    url TEXT,
    started_at BIGINT NOT NULL,
    stored_at BIGINT NOT NULL,
    ended_at BIGINT NOT NULL DEFAULT 0,
    outcome TEXT NOT NULL DEFAULT 'unknown',
    outcome_source BIGINT NOT NULL DEFAULT 0, -- 0 its steps, 1 an import, 2 a mark
    stopped BIGINT NOT NULL DEFAULT 0,        -- Portent cancelled it
    complete BIGINT NOT NULL DEFAULT 0,       -- every step was recorded and analysed to its end
    lesson TEXT NOT NULL DEFAULT 'none',      -- 'waiting' or 'learned' if it teaches
    steps BIGINT NOT NULL DEFAULT 0,
    lines BIGINT NOT NULL DEFAULT 0,
    bytes BIGINT NOT NULL DEFAULT 0,
    stored_bytes BIGINT NOT NULL DEFAULT 0,
    alert_line BIGINT NOT NULL DEFAULT 0,
    alert_at BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (project, id)
);
-- Each of these four holds every column that lists filter by, so whichever is chosen, only the matches' rows are read.
CREATE INDEX runs_by_time ON runs (project, started_at, id, job, branch, outcome);
CREATE INDEX runs_by_job ON runs (project, job, started_at, id, branch, outcome, lineage);
CREATE INDEX runs_by_branch ON runs (project, branch, started_at, id, job, outcome);
CREATE INDEX runs_by_source ON runs (project, source_branch, started_at, id);
CREATE INDEX runs_by_outcome ON runs (project, outcome, started_at, id, job, branch);
CREATE INDEX runs_by_commit ON runs (project, commit_sha, job, outcome, started_at);
CREATE INDEX runs_by_name ON runs (project, name, job, outcome, started_at);
CREATE INDEX runs_by_age ON runs (project, stored_at);
CREATE INDEX runs_by_lesson ON runs (project, job, lineage, lesson, started_at, id);

-- Here and in log_chunks, lines and offsets count within the step.
CREATE TABLE run_steps (
    project TEXT NOT NULL,
    run_id TEXT NOT NULL,
    step BIGINT NOT NULL,
    name TEXT,
    command TEXT,
    started_at BIGINT NOT NULL,
    ended_at BIGINT NOT NULL DEFAULT 0,
    outcome TEXT NOT NULL DEFAULT 'unknown',
    stopped BIGINT NOT NULL DEFAULT 0,
    complete BIGINT NOT NULL DEFAULT 0,
    lines BIGINT NOT NULL DEFAULT 0,
    bytes BIGINT NOT NULL DEFAULT 0,
    stored_bytes BIGINT NOT NULL DEFAULT 0,
    alert_line BIGINT NOT NULL DEFAULT 0,
    alert_at BIGINT NOT NULL DEFAULT 0,
    heard_at BIGINT NOT NULL DEFAULT 0, -- when a server last got lines of it; 0 if it was not streamed
    provisional BIGINT NOT NULL DEFAULT 0, -- read from outside while the job ran, so any other record replaces it
    curve BYTEA, -- per point, little-endian: the line in 8 bytes, then seconds and probability as floats
    clock BYTEA, -- of a watched step; per mark, little-endian: a line in 8 bytes, then when it came, in seconds as a double
    PRIMARY KEY (project, run_id, step),
    FOREIGN KEY (project, run_id) REFERENCES runs (project, id) ON DELETE CASCADE ON UPDATE CASCADE
);

-- Each is one zstd frame of redacted text. Text between a chunk's end and the next one's offset was not stored.
CREATE TABLE log_chunks (
    project TEXT NOT NULL,
    run_id TEXT NOT NULL,
    step BIGINT NOT NULL,
    seq BIGINT NOT NULL, -- the offset at which it ends, so a reader keeps its place when small chunks are joined
    first_line BIGINT NOT NULL,
    byte_offset BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (project, run_id, step, seq),
    FOREIGN KEY (project, run_id, step) REFERENCES run_steps (project, run_id, step) ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE TABLE run_summaries (
    project TEXT NOT NULL,
    run_id TEXT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (project, run_id),
    FOREIGN KEY (project, run_id) REFERENCES runs (project, id) ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE TABLE run_causes (
    project TEXT NOT NULL,
    run_id TEXT NOT NULL,
    place BIGINT NOT NULL, -- 1 is the best
    signature BIGINT NOT NULL,
    line BIGINT NOT NULL,
    text TEXT,
    first_line BIGINT NOT NULL DEFAULT 0, -- from here on, 0 or NULL for a line behind an alert
    last_line BIGINT NOT NULL DEFAULT 0,
    source_file TEXT,
    source_line BIGINT NOT NULL DEFAULT 0,
    confidence DOUBLE PRECISION NOT NULL DEFAULT 0,
    reasons TEXT, -- one a line
    PRIMARY KEY (project, run_id, place),
    FOREIGN KEY (project, run_id) REFERENCES runs (project, id) ON DELETE CASCADE ON UPDATE CASCADE
);

-- A cache of the runs whose lesson is 'learned'. Any row may be deleted at any time.
CREATE TABLE job_memories (
    project TEXT NOT NULL,
    job TEXT NOT NULL,
    lineage TEXT NOT NULL,
    through BIGINT NOT NULL, -- when the latest learned run started
    data BYTEA NOT NULL,
    PRIMARY KEY (project, job, lineage)
);

CREATE TABLE mutes (
    project TEXT NOT NULL,
    job TEXT NOT NULL, -- '' for every job
    pattern TEXT NOT NULL,
    regex BIGINT NOT NULL,
    PRIMARY KEY (project, job, pattern)
);
