-- Saved conversations, with what the flow must and must not do in them.
CREATE TABLE scenarios (
    id {{ text }} PRIMARY KEY,
    site_key {{ text }} NOT NULL REFERENCES sites,
    name {{ text }} NOT NULL,
    -- The conversation that it is a copy of, with which it is erased.
    conversation_id {{ text }},
    content {{ text }} NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX scenarios_by_site ON scenarios (site_key, id);
CREATE INDEX scenarios_by_conversation ON scenarios (conversation_id) WHERE conversation_id IS NOT NULL;

-- One go through some or all of a site's scenarios.
CREATE TABLE scenario_runs (
    id {{ text }} PRIMARY KEY,
    site_key {{ text }} NOT NULL REFERENCES sites,
    -- The one that carries it out. If that has lost its lease, the run is over, whatever its status says.
    server_id {{ text }} NOT NULL,
    status {{ text }} NOT NULL,
    error {{ text }},
    of_all BIGINT NOT NULL,
    draft_revision BIGINT NOT NULL,
    live_version BIGINT,
    total BIGINT NOT NULL,
    progress {{ text }} NOT NULL,
    created_at BIGINT NOT NULL,
    ended_at BIGINT
);
CREATE INDEX scenario_runs_by_site ON scenario_runs (site_key, id);

-- One flow playing one scenario once.
CREATE TABLE scenario_attempts (
    id {{ text }} PRIMARY KEY,
    scenario_run_id {{ text }} NOT NULL REFERENCES scenario_runs ON DELETE CASCADE,
    scenario_id {{ text }} NOT NULL REFERENCES scenarios ON DELETE CASCADE,
    is_live BIGINT NOT NULL,
    number BIGINT NOT NULL,
    -- What lists show of it.
    outcome {{ text }} NOT NULL,
    attempt {{ text }} NOT NULL
);
CREATE INDEX scenario_attempts_by_run ON scenario_attempts (scenario_run_id);
CREATE INDEX scenario_attempts_by_scenario ON scenario_attempts (scenario_id, scenario_run_id);

-- The flow's runs in an attempt. They are in no other table, so no report counts them.
CREATE TABLE scenario_traces (
    run_id {{ text }} PRIMARY KEY,
    attempt_id {{ text }} NOT NULL REFERENCES scenario_attempts ON DELETE CASCADE,
    trace {{ text }} NOT NULL
);
CREATE INDEX scenario_traces_by_attempt ON scenario_traces (attempt_id);
