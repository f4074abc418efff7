-- Whose thread it is.

-- Set on the anonymous visitor that a browser has for each user whom its pages named with a token that was refused.
ALTER TABLE visitors ADD COLUMN claim {{ text }};
CREATE UNIQUE INDEX visitors_by_claim ON visitors (claim) WHERE claim IS NOT NULL;

-- Signing in merged it into the conversation that the user already had, which has copies of its entries.
ALTER TABLE conversations ADD COLUMN merged BIGINT NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN is_copy BIGINT NOT NULL DEFAULT 0;
