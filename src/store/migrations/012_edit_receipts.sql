-- The edits that runners have pushed, so that one which comes again is not made again.
CREATE TABLE edit_receipts (
    project TEXT NOT NULL,
    ticket BIGINT NOT NULL,
    received_at BIGINT NOT NULL,
    PRIMARY KEY (project, ticket)
);
CREATE INDEX edit_receipts_by_age ON edit_receipts (project, received_at);
