-- A job's own model.
CREATE TABLE job_models (
    project TEXT NOT NULL,
    job TEXT NOT NULL,
    trained_at BIGINT NOT NULL, -- names the model; of two rows the later wins
    data BYTEA, -- a model file of the kind "job"; NULL once withdrawn, so that no merge brings it back
    PRIMARY KEY (project, job)
);

-- How far a job's own model has read a run. Its credit follows from these rows and their runs' outcomes.
CREATE TABLE run_readings (
    project TEXT NOT NULL,
    run_id TEXT NOT NULL,
    trained_at BIGINT NOT NULL,
    steps BIGINT NOT NULL,
    lines BIGINT NOT NULL,
    alert_line BIGINT NOT NULL, -- -1 for none
    built_in_alert_line BIGINT NOT NULL, -- where the built-in model alone would have alerted, or -1
    state BYTEA NOT NULL, -- what the next step goes on from
    PRIMARY KEY (project, run_id),
    FOREIGN KEY (project, run_id) REFERENCES runs (project, id) ON DELETE CASCADE ON UPDATE CASCADE
);
