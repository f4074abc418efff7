-- A token ends with the token that made it. For those that exist, only the admin log knows which that was.
UPDATE tokens SET parent_id = made.parent_id
FROM (
    SELECT token_id AS parent_id,
        {% if sqlite %}details{% else %}CAST(details AS json){% endif %} ->> 'id' AS id
    FROM admin_events WHERE action = 'token.created' AND token_id IN (SELECT id FROM tokens)
) AS made
WHERE tokens.id = made.id;

-- What the page that was given the pass had been let in by. A pass lasts two minutes, so none is kept.
DELETE FROM passes;
ALTER TABLE passes ADD COLUMN ticket {{ text }};
