-- A token of the server, once for each project that it opens. A revoked one stays, so that the server stays closed.
CREATE TABLE tokens (
    hash TEXT NOT NULL, -- SHA-256, in hexadecimal
    project TEXT NOT NULL, -- '*' for all
    name TEXT NOT NULL,
    writes BIGINT NOT NULL, -- 0 nothing, 1 anything, 2 the records of branches and pull requests
    created_at BIGINT NOT NULL, -- seconds since 1970
    revoked_at BIGINT,
    PRIMARY KEY (hash, project)
);
