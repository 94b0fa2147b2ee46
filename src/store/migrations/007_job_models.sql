-- A job's own model, while it serves.
CREATE TABLE job_models (
    project TEXT NOT NULL,
    job TEXT NOT NULL,
    trained_at BIGINT NOT NULL,
    credit BIGINT NOT NULL, -- rises and falls with each run; the row goes at 0
    data BYTEA NOT NULL, -- a model file of the kind "job"
    PRIMARY KEY (project, job)
);
