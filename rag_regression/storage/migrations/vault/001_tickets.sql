-- One row per source and id; the newest version wins. Text is as exported, and times are UTC.
CREATE TABLE raw_tickets (
    ticket_ref VARCHAR NOT NULL,  -- the keyed hash that names the ticket outside the vault
    source VARCHAR NOT NULL,
    ticket_id VARCHAR NOT NULL,
    subject VARCHAR,
    body VARCHAR,
    resolution VARCHAR,
    status VARCHAR,
    outcome VARCHAR,
    csat TINYINT,
    tags VARCHAR[],
    reopened BOOLEAN,
    linked_kb_article VARCHAR,
    assistant_involved BOOLEAN,
    assistant_answer VARCHAR,
    contains_error_message BOOLEAN,
    requester_name VARCHAR,
    requester_email VARCHAR,
    organization VARCHAR,
    plan VARCHAR,
    product VARCHAR,
    region VARCHAR,
    locale VARCHAR,
    channel VARCHAR,
    created_at TIMESTAMP,
    updated_at TIMESTAMP,
    messages JSON,
    source_file VARCHAR,  -- relative to the inbox
    ingested_at TIMESTAMP NOT NULL
);

-- Tickets that were erased, so that no later ingest brings them back.
CREATE TABLE forgotten_tickets (
    forgotten_ref VARCHAR PRIMARY KEY,
    forgotten_at TIMESTAMP NOT NULL
);
