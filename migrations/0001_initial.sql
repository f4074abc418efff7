-- Times are Unix milliseconds. Columns that hold a list or an object hold its JSON text.
-- SQLite keeps a table that is marked /* WITHOUT ROWID */ in the order of its key, which saves each read a page.

-- One row. Its id keeps apart installations that share a NATS.
CREATE TABLE installation (
    id TEXT PRIMARY KEY
);

-- One for each server that is running. Work that names a node without one has been abandoned.
CREATE TABLE leases (
    node_id TEXT PRIMARY KEY,
    renewed_at BIGINT NOT NULL,
    -- Since when it has been renewed without a break.
    steady_since BIGINT NOT NULL
);

CREATE TABLE sites (
    key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    origins TEXT NOT NULL,
    appearance TEXT NOT NULL,
    pinned_only BIGINT NOT NULL DEFAULT 0,
    journaled BIGINT NOT NULL DEFAULT 0,
    -- Since when a flow has been answering. Null while none is published.
    flow_since BIGINT,
    -- When its members were last mailed about unanswered chats.
    alerted_at BIGINT NOT NULL DEFAULT 0,
    identity_secret TEXT NOT NULL,
    -- Still accepted, so that a new secret can be rolled out without downtime.
    previous_identity_secret TEXT
);

CREATE TABLE site_settings (
    site_key TEXT NOT NULL REFERENCES sites,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (site_key, name)
);

-- A removed member keeps their row, so that the audit log goes on naming them.
CREATE TABLE members (
    id TEXT PRIMARY KEY,
    email TEXT NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    sites TEXT NOT NULL,
    password_hash TEXT,
    reset_asked_at BIGINT NOT NULL DEFAULT 0,
    away BIGINT NOT NULL DEFAULT 0,
    mail_unanswered BIGINT NOT NULL DEFAULT 1,
    -- The latest heartbeat of one of their consoles.
    seen_at BIGINT,
    removed_at BIGINT
);
CREATE UNIQUE INDEX members_by_email ON members (email) WHERE removed_at IS NULL;

CREATE TABLE sessions (
    secret_hash TEXT PRIMARY KEY,
    member_id TEXT NOT NULL REFERENCES members,
    expires_at BIGINT NOT NULL
);

-- One-time links. Without a member, it is the link that sets up the first admin.
CREATE TABLE links (
    secret_hash TEXT PRIMARY KEY,
    member_id TEXT REFERENCES members,
    expires_at BIGINT NOT NULL
);

CREATE TABLE password_links (
    secret_hash TEXT PRIMARY KEY,
    member_id TEXT NOT NULL REFERENCES members,
    expires_at BIGINT NOT NULL
);

-- A conversation's token has a conversation and an expiry, and as its parent the token that asked for it, if one did.
CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    secret_hash TEXT NOT NULL UNIQUE,
    member_id TEXT NOT NULL REFERENCES members,
    name TEXT NOT NULL,
    scopes TEXT NOT NULL,
    conversation_id TEXT,
    parent_id TEXT REFERENCES tokens ON DELETE CASCADE,
    expires_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX tokens_by_parent ON tokens (parent_id);
CREATE INDEX tokens_by_expiry ON tokens (expires_at);

-- Either one browser, known by its token, or one verified user, who may use several browsers.
CREATE TABLE visitors (
    id TEXT PRIMARY KEY,
    site_key TEXT NOT NULL REFERENCES sites,
    token_hash TEXT UNIQUE,
    user_id TEXT,
    verified TEXT,
    unverified TEXT NOT NULL DEFAULT '{}',
    -- When either was last set. Retention erases by it where there is no conversation to go by.
    described_at BIGINT,
    blocked BIGINT NOT NULL DEFAULT 0
) /* WITHOUT ROWID */;
CREATE UNIQUE INDEX visitors_by_user ON visitors (user_id, site_key) WHERE user_id IS NOT NULL;
CREATE INDEX visitors_described ON visitors (described_at) WHERE described_at IS NOT NULL;

CREATE TABLE passes (
    secret_hash TEXT PRIMARY KEY,
    visitor_id TEXT NOT NULL REFERENCES visitors ON DELETE CASCADE,
    token_hash TEXT,
    expires_at BIGINT NOT NULL
);
CREATE INDEX passes_by_expiry ON passes (expires_at);

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    site_key TEXT NOT NULL REFERENCES sites,
    visitor_id TEXT NOT NULL REFERENCES visitors,
    status TEXT NOT NULL,
    -- The browsers in which the visitor has acted. Calls go to no others.
    browsers TEXT NOT NULL,
    revision BIGINT NOT NULL DEFAULT 0,
    visitor_revision BIGINT NOT NULL DEFAULT 0,
    visitor_read_seq BIGINT NOT NULL DEFAULT 0,
    preview TEXT,
    waiting_since BIGINT,
    snoozed_until BIGINT,
    assignee_id TEXT REFERENCES members,
    with_ai BIGINT NOT NULL DEFAULT 0,
    -- A test of the site's draft flow.
    is_test BIGINT NOT NULL DEFAULT 0,
    -- From a flow's asking for a person until one answers.
    wants_person BIGINT NOT NULL DEFAULT 0,
    -- The waiting_since that the team was last mailed about.
    alerted_for BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    last_activity_at BIGINT NOT NULL,
    visitor_acted_at BIGINT NOT NULL
) /* WITHOUT ROWID */;
CREATE INDEX conversations_by_activity ON conversations (status, last_activity_at, id);
CREATE INDEX conversations_by_visitor ON conversations (visitor_id, status);
CREATE INDEX conversations_by_assignee ON conversations (assignee_id, status, with_ai);
CREATE INDEX conversations_waiting ON conversations (status, waiting_since, id) WHERE waiting_since IS NOT NULL;
CREATE INDEX conversations_unalerted ON conversations (waiting_since) WHERE waiting_since <> alerted_for;
CREATE INDEX conversations_snoozed ON conversations (snoozed_until) WHERE snoozed_until IS NOT NULL;

-- How far each member has read.
CREATE TABLE member_reads (
    conversation_id TEXT NOT NULL REFERENCES conversations,
    member_id TEXT NOT NULL REFERENCES members,
    seq BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, member_id)
);

CREATE TABLE canned_replies (
    id TEXT PRIMARY KEY,
    site_key TEXT NOT NULL REFERENCES sites,
    name TEXT NOT NULL,
    text TEXT NOT NULL
);

CREATE TABLE articles (
    id TEXT PRIMARY KEY,
    site_key TEXT NOT NULL REFERENCES sites,
    title TEXT NOT NULL,
    url TEXT,
    file_name TEXT,
    updated_at BIGINT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX articles_by_site ON articles (site_key, id);

CREATE TABLE passages (
    article_id TEXT NOT NULL REFERENCES articles,
    position BIGINT NOT NULL,
    heading TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (article_id, position)
);

CREATE TABLE passage_terms (
    site_key TEXT NOT NULL,
    term TEXT NOT NULL,
    article_id TEXT NOT NULL REFERENCES articles,
    position BIGINT NOT NULL,
    weight BIGINT NOT NULL,
    PRIMARY KEY (article_id, position, term)
);
CREATE INDEX passage_terms_by_term ON passage_terms (site_key, term);

CREATE TABLE joins (
    conversation_id TEXT NOT NULL REFERENCES conversations,
    member_id TEXT NOT NULL REFERENCES members,
    PRIMARY KEY (conversation_id, member_id)
) /* WITHOUT ROWID */;

-- The visitor_ columns are null in an entry that the visitor may not see.
CREATE TABLE entries (
    conversation_id TEXT NOT NULL REFERENCES conversations,
    seq BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    visitor_seq BIGINT,
    visitor_revision BIGINT,
    kind TEXT NOT NULL,
    author_kind TEXT NOT NULL,
    author_name TEXT,
    text TEXT,
    buttons TEXT,
    attachments TEXT,
    event TEXT,
    call_id TEXT,
    run_id TEXT,
    client_id TEXT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, seq)
);
-- The calls that changed after their thread had gone on. The key finds all other entries by their revision too.
CREATE INDEX entries_overtaken ON entries (conversation_id, revision) WHERE revision > seq + 1;
CREATE UNIQUE INDEX entries_by_client_id ON entries (conversation_id, author_kind, client_id)
    WHERE client_id IS NOT NULL;

-- The uploader is a visitor or a member. A file has either a conversation or a delete_at.
CREATE TABLE attachments (
    id TEXT PRIMARY KEY,
    conversation_id TEXT REFERENCES conversations,
    uploader TEXT NOT NULL,
    by_visitor BIGINT NOT NULL,
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    bytes BIGINT NOT NULL,
    delete_at BIGINT
);
CREATE INDEX attachments_by_conversation ON attachments (conversation_id);
CREATE INDEX attachments_to_delete ON attachments (delete_at) WHERE delete_at IS NOT NULL;

-- mailed_seq is in the visitor's count. The wait for the next mail runs from replied_at.
CREATE TABLE reply_addresses (
    conversation_id TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    address TEXT NOT NULL,
    language TEXT NOT NULL,
    origin TEXT NOT NULL,
    replied_at BIGINT,
    mailed_seq BIGINT NOT NULL,
    mailed_at BIGINT
);
CREATE INDEX reply_addresses_due ON reply_addresses (replied_at) WHERE replied_at IS NOT NULL;

-- One row for each mail to a visitor. A mailbox is the hash of an address.
CREATE TABLE mailings (
    secret_hash TEXT PRIMARY KEY,
    site_key TEXT NOT NULL REFERENCES sites,
    mailbox TEXT NOT NULL,
    language TEXT NOT NULL,
    origin TEXT NOT NULL,
    sent_at BIGINT NOT NULL
);
CREATE INDEX mailings_by_mailbox ON mailings (mailbox, sent_at);
CREATE INDEX mailings_by_age ON mailings (sent_at);

CREATE TABLE unsubscribed (
    site_key TEXT NOT NULL REFERENCES sites,
    mailbox TEXT NOT NULL,
    PRIMARY KEY (site_key, mailbox)
);

-- The entries of journaled sites that have not yet been turned into deliveries.
CREATE TABLE journal (
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    seq BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, seq)
);
CREATE INDEX journal_by_age ON journal (created_at, seq);

CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    site_key TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    url TEXT NOT NULL,
    events TEXT NOT NULL,
    enabled BIGINT NOT NULL,
    secret TEXT NOT NULL,
    old_secret TEXT,
    old_secret_expires_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX webhooks_by_site ON webhooks (site_key);

-- The outbox. due_at is the next try or the end of a lease, and null once the delivery is no longer pending.
CREATE TABLE deliveries (
    id TEXT PRIMARY KEY,
    channel TEXT NOT NULL,
    destination TEXT NOT NULL,
    payload TEXT NOT NULL,
    visitor_id TEXT REFERENCES visitors ON DELETE CASCADE,
    conversation_id TEXT REFERENCES conversations ON DELETE CASCADE,
    status TEXT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    outcome TEXT,
    due_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX deliveries_pending ON deliveries (channel, destination, due_at, id) WHERE status = 'pending';
CREATE INDEX deliveries_by_destination ON deliveries (destination, id);
CREATE INDEX deliveries_by_visitor ON deliveries (visitor_id);
CREATE INDEX deliveries_by_conversation ON deliveries (conversation_id);

CREATE TABLE seen_functions (
    site_key TEXT NOT NULL REFERENCES sites,
    name TEXT NOT NULL,
    manifest TEXT,
    declared_by TEXT,
    takes_argument BIGINT NOT NULL DEFAULT 0,
    ever_sensitive BIGINT NOT NULL DEFAULT 0,
    dropped TEXT,
    first_seen_at BIGINT NOT NULL,
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (site_key, name)
);

CREATE TABLE refused_origins (
    site_key TEXT NOT NULL REFERENCES sites,
    origin TEXT NOT NULL,
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (site_key, origin)
);

CREATE TABLE policies (
    site_key TEXT NOT NULL REFERENCES sites,
    name TEXT NOT NULL,
    policy TEXT NOT NULL,
    PRIMARY KEY (site_key, name)
);

CREATE TABLE admin_events (
    id TEXT PRIMARY KEY,
    -- Null for the command line, and for the server itself.
    member_id TEXT REFERENCES members,
    token_id TEXT,
    action TEXT NOT NULL,
    details TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- The audit log. Ids sort by age, so they also serve filters by time.
CREATE TABLE calls (
    id TEXT PRIMARY KEY,
    site_key TEXT NOT NULL,
    -- No foreign key: the record outlives an erased conversation.
    conversation_id TEXT NOT NULL,
    entry_seq BIGINT NOT NULL,
    visitor_id TEXT NOT NULL,
    user_id TEXT,
    name TEXT NOT NULL,
    arguments TEXT NOT NULL,
    caller TEXT NOT NULL,
    member_id TEXT,
    token_id TEXT,
    run_id TEXT,
    flow_version BIGINT,
    idempotency_key TEXT,
    node_id TEXT NOT NULL,
    timeout_ms BIGINT NOT NULL,
    page_id TEXT,
    page_url TEXT,
    approval TEXT,
    confirm BIGINT NOT NULL DEFAULT 0,
    consented_at BIGINT,
    status TEXT NOT NULL,
    result TEXT,
    error TEXT,
    created_at BIGINT NOT NULL,
    duration_ms BIGINT,
    erased BIGINT NOT NULL DEFAULT 0
);
-- The other calls of a conversation are found through its entries: see calls/listing.rs.
CREATE INDEX calls_late_or_erased ON calls (conversation_id, id) WHERE entry_seq > 200 OR erased = 1;
CREATE INDEX calls_pending ON calls (visitor_id) WHERE status = 'pending';
CREATE UNIQUE INDEX calls_by_idempotency_key ON calls (member_id, idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TABLE flow_drafts (
    site_key TEXT PRIMARY KEY REFERENCES sites,
    flow TEXT NOT NULL,
    revision BIGINT NOT NULL
);

-- A version below zero is the draft of that revision, kept for the tests that ran it.
CREATE TABLE flow_versions (
    site_key TEXT NOT NULL REFERENCES sites,
    version BIGINT NOT NULL,
    flow TEXT NOT NULL,
    member_id TEXT REFERENCES members,
    published_at BIGINT NOT NULL,
    PRIMARY KEY (site_key, version)
);

CREATE TABLE test_links (
    secret_hash TEXT PRIMARY KEY,
    site_key TEXT NOT NULL REFERENCES sites,
    visitor_id TEXT NOT NULL REFERENCES visitors ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
);

-- How far the flow has read in each conversation.
CREATE TABLE flow_cursors (
    conversation_id TEXT PRIMARY KEY REFERENCES conversations,
    seq BIGINT NOT NULL,
    greeted BIGINT NOT NULL,
    handed_off BIGINT NOT NULL
);

-- node, input_seq and variables say where the run stood when it last took one of the visitor's entries.
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    site_key TEXT NOT NULL REFERENCES sites,
    conversation_id TEXT NOT NULL REFERENCES conversations,
    flow_version BIGINT NOT NULL,
    status TEXT NOT NULL,
    node TEXT NOT NULL,
    input_seq BIGINT NOT NULL,
    variables TEXT NOT NULL DEFAULT '{}',
    -- The server that runs it.
    owner TEXT NOT NULL,
    -- Whether it may be run again from there after a crash.
    repeatable BIGINT NOT NULL DEFAULT 1,
    error TEXT,
    input_tokens BIGINT NOT NULL DEFAULT 0,
    output_tokens BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    ended_at BIGINT
);
CREATE INDEX runs_by_site ON runs (site_key, id);
CREATE INDEX runs_by_conversation ON runs (conversation_id, id);
CREATE INDEX runs_running ON runs (conversation_id) WHERE status = 'running';

CREATE TABLE run_steps (
    run_id TEXT NOT NULL REFERENCES runs,
    position BIGINT NOT NULL,
    input_seq BIGINT NOT NULL,
    step TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
);

-- Today's model requests. A spender is a site or a visitor; day counts from 1970.
CREATE TABLE model_usage (
    day BIGINT NOT NULL,
    spender TEXT NOT NULL,
    requests BIGINT NOT NULL,
    PRIMARY KEY (day, spender)
);
