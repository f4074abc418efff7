-- How the conversation stood before a member resolved it, so that they can undo that.
ALTER TABLE episodes ADD COLUMN before_resolving {{ text }};
