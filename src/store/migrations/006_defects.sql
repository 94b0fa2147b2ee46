-- Times are seconds since 1970, and NULL where they are not known.
CREATE TABLE defects (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    duplicate_of TEXT NOT NULL, -- '' for none
    url TEXT NOT NULL,
    product TEXT NOT NULL,
    component TEXT NOT NULL,
    version TEXT NOT NULL,
    severity TEXT NOT NULL,
    os TEXT NOT NULL,
    resolution BIGINT NOT NULL, -- 0 open, 1 fixed, 2 duplicate, 3 invalid, 4 closed otherwise
    created DOUBLE PRECISION NOT NULL,
    resolved DOUBLE PRECISION,
    first_fixed DOUBLE PRECISION,
    went_bad DOUBLE PRECISION,
    comments_before_fix DOUBLE PRECISION,
    changes_before_fix DOUBLE PRECISION,
    PRIMARY KEY (project, id)
);
CREATE INDEX defects_by_original ON defects (project, duplicate_of);
CREATE INDEX defects_by_age ON defects (project, created, id);

-- The rest is derived from the reports. src/defects/index.c describes the blobs.
CREATE TABLE defect_numbers (
    project TEXT NOT NULL,
    number BIGINT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (project, number),
    UNIQUE (project, id)
);

CREATE TABLE defect_indexes (
    project TEXT NOT NULL PRIMARY KEY,
    version BIGINT NOT NULL,
    counters BYTEA NOT NULL,
    days BYTEA NOT NULL
);

CREATE TABLE defect_postings (
    project TEXT NOT NULL,
    place BIGINT NOT NULL,
    postings BYTEA NOT NULL,
    PRIMARY KEY (project, place)
);

CREATE TABLE defect_models (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    version BIGINT NOT NULL,
    changes_left BIGINT NOT NULL, -- until it is trained again
    data BYTEA NOT NULL,
    PRIMARY KEY (project, name)
);
