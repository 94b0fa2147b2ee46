-- Who is sending a verdict now. A row lasts two minutes, by when `deliveries` has the message or its sender has died.
CREATE TABLE delivery_claims (
    project TEXT NOT NULL,
    run_id TEXT NOT NULL,
    channel TEXT NOT NULL,
    state BIGINT NOT NULL, -- as in deliveries
    claimed_at BIGINT NOT NULL,
    PRIMARY KEY (project, run_id, channel)
);
