-- Both tables are caches of what git holds, and any row may be deleted at any time. A scope names the repository and
-- the part of it that was mined.

-- Each is one zstd frame of mined commits, which follow those of the segment before it.
CREATE TABLE change_segments (
    project TEXT NOT NULL,
    scope TEXT NOT NULL,
    seq BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (project, scope, seq)
);

-- What is derived from the segments and slow to derive again, such as a model of the repository's own history.
CREATE TABLE change_caches (
    project TEXT NOT NULL,
    scope TEXT NOT NULL,
    name TEXT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (project, scope, name)
);
