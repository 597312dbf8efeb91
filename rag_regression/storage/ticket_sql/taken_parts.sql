-- Decides which staged parts to take: those that are new, or newer than the stored part with their key.
CREATE OR REPLACE TEMP TABLE taken_parts AS
WITH keys AS (
    SELECT s.seq, coalesce(a.ticket_ref, f.ticket_ref, s.ticket_ref) AS ticket_ref, part_key, changed_at,
        hash(getvariable('rules'), content) AS content_hash
    FROM staged s
    -- A thread follows the ticket that it came with, if that is a namesake.
    LEFT JOIN (FROM arrivals WHERE ticket_ref <> usual_ref) a
        ON s.ticket_ref = a.usual_ref AND s.source_file = a.source_file AND s.source_row = a.source_row
    LEFT JOIN namesake_folders f
        ON s.ticket_ref = f.usual_ref AND parse_dirpath(s.source_file, 'forward_slash') = f.folder
),
newest_keys AS (
    FROM keys QUALIFY 1 = row_number() OVER (PARTITION BY ticket_ref, part_key ORDER BY changed_at DESC, seq DESC)
)
SELECT k.seq, k.ticket_ref, k.part_key, k.content_hash
FROM newest_keys k
ANTI JOIN forgotten_tickets ON k.ticket_ref = forgotten_ref
LEFT JOIN ticket_parts p USING (ticket_ref, part_key)
WHERE p.ticket_ref IS NULL OR (k.content_hash <> p.content_hash AND coalesce(k.changed_at >= p.changed_at, true));

DELETE FROM ticket_parts p USING taken_parts t WHERE p.ticket_ref = t.ticket_ref AND p.part_key = t.part_key;

INSERT INTO touched SELECT DISTINCT ticket_ref FROM taken_parts;
