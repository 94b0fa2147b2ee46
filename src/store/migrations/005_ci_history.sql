-- What `logs import URL` need not ask for again: it is stored, or has no log and never will.
CREATE TABLE settled_imports (
    project TEXT NOT NULL,
    source TEXT NOT NULL, -- the API's address, and the job that was picked from it
    entry TEXT NOT NULL,
    runs BIGINT NOT NULL, -- how many of its runs were stored
    PRIMARY KEY (project, source, entry)
);

-- Runs that come under the name `alias` belong to `job`, which is never itself an alias.
CREATE TABLE job_aliases (
    project TEXT NOT NULL,
    alias TEXT NOT NULL,
    job TEXT NOT NULL,
    PRIMARY KEY (project, alias)
);
