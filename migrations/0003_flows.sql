-- The tag of the language in which the visitor last had the chat.
ALTER TABLE conversations ADD COLUMN language {{ text }};
