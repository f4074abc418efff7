-- To whom it was last assigned in turn, and when.
ALTER TABLE conversations ADD COLUMN given_to {{ text }};
ALTER TABLE conversations ADD COLUMN given_at BIGINT NOT NULL DEFAULT 0;
-- When it last resolved itself, which is no activity.
ALTER TABLE conversations ADD COLUMN idled_at BIGINT NOT NULL DEFAULT 0;

-- No call has to update these three, and their conditions are worded so that no list of the inbox can use them.
CREATE INDEX conversations_queued ON conversations (site_key, priority DESC, waiting_since, id)
    WHERE waiting_since IS NOT NULL AND assignee_id IS NULL AND status <> 'snoozed'
    AND responder IN ('nobody', 'nobody_flow_fills_in', 'nobody_flow_is_silent');
CREATE INDEX conversations_given ON conversations (site_key) WHERE assignee_id = given_to AND waiting_since IS NOT NULL;
CREATE INDEX conversations_answered ON conversations (site_key, created_at)
    WHERE status NOT IN ('snoozed', 'resolved') AND waiting_since IS NULL;

-- The member with the lowest position is next. One who has no row comes before them all.
CREATE TABLE rotation (
    site_key {{ text }} NOT NULL,
    member_id {{ text }} NOT NULL,
    position BIGINT NOT NULL,
    PRIMARY KEY (site_key, member_id)
);

-- Only new sites resolve idle conversations without being told to.
INSERT INTO site_settings (site_key, name, value) SELECT key, 'resolving', '{"idle_minutes":null}' FROM sites;
