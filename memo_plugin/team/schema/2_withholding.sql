-- A publication of all tables refuses to update a table that has no key.
ALTER TABLE memo.version ADD PRIMARY KEY (version);

-- On a tombstone, its own number if its home stopped sharing and did not mean this item.
-- Another home of the member that shares the same item then sends it again.
ALTER TABLE memo.items ADD COLUMN departed bigint;

-- With no sender, this buries all that is the member's. Otherwise only what that home sent.
CREATE OR REPLACE FUNCTION memo.bury_all(
    who memo.members, sender text, of_project text, of_kind text
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    latest bigint := memo.take_turn(who.team);
    before bigint;
    project_id uuid;
    item record;
BEGIN
    FOR project_id IN
        SELECT id FROM memo.projects
        WHERE team = who.team AND (of_project IS NULL OR identity = of_project)
    LOOP
        before := latest;
        FOR item IN
            SELECT DISTINCT kind, key FROM memo.items
            WHERE member = who.id AND project = project_id AND part >= 0
                AND (sender = '' OR home = sender) AND (of_kind IS NULL OR kind = of_kind)
        LOOP
            latest := memo.bury(project_id, who.id, item.kind, item.key, sender, latest);
        END LOOP;
        UPDATE memo.items SET departed = seq WHERE project = project_id AND seq > before;
        PERFORM memo.advance(project_id, before, latest);
    END LOOP;
END $$;

-- Each home's erasures and pauses, as hashes and times. Only the member's homes read them.
CREATE TABLE memo.withheld (
    member uuid REFERENCES memo.members ON DELETE CASCADE,
    home text CHECK (length(home) <= 200),
    body bytea NOT NULL CHECK (octet_length(body) <= 67108864),
    PRIMARY KEY (member, home)
);
ALTER TABLE memo.withheld ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_homes ON memo.withheld FOR SELECT
USING (member = (SELECT id FROM memo.members WHERE role = session_user));

CREATE FUNCTION memo.withhold(sender text, record bytea) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    INSERT INTO memo.withheld VALUES ((memo.me()).id, sender, record)
    ON CONFLICT (member, home) DO UPDATE SET body = excluded.body
$$;

-- A receipt says that what a key held before some change is gone. Any member may hand it back
-- after a restored backup, and the proof keeps them from making one up for a colleague's item.
CREATE TABLE memo.secret (value text PRIMARY KEY);
ALTER TABLE memo.secret ENABLE ROW LEVEL SECURITY;
INSERT INTO memo.secret VALUES (gen_random_uuid()::text || gen_random_uuid()::text);

CREATE FUNCTION memo.proof(project_id uuid, member_id uuid, of_kind text, of_key text, seq bigint)
RETURNS bytea LANGUAGE sql STABLE AS $$
    SELECT substr(sha256(convert_to(value, 'UTF8') || sha256(convert_to(
        concat_ws(' ', value, project_id, member_id, of_kind, seq, of_key), 'UTF8'
    ))), 1, 16) FROM memo.secret
$$;

-- A session's text is taken back by a tombstone, and a note's also by its next version.
CREATE FUNCTION memo.receipts(of_project text, since bigint)
RETURNS TABLE (member text, kind text, key text, seq bigint, proof bytea)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT i.member::text, i.kind, i.key, i.seq, memo.proof(p.id, i.member, i.kind, i.key, i.seq)
    FROM memo.projects p JOIN memo.items i ON i.project = p.id
    WHERE p.team = (memo.me()).team AND p.identity = of_project AND i.seq > since
        AND (i.part < 0 OR i.kind = 'note')
    ORDER BY i.seq
$$;

CREATE FUNCTION memo.redeem(
    of_project text, members uuid[], kinds text[], keys text[], seqs bigint[], proofs bytea[]
) RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    before bigint := memo.take_turn((memo.me()).team);
    latest bigint := before;
    project_id uuid;
    one record;
BEGIN
    SELECT id INTO project_id FROM memo.projects
    WHERE team = (memo.me()).team AND identity = of_project;
    FOR one IN
        SELECT * FROM unnest(members, kinds, keys, seqs, proofs) AS r (member, kind, key, seq, proof)
        WHERE r.proof = memo.proof(project_id, r.member, r.kind, r.key, r.seq) AND r.seq > (
            SELECT max(i.seq) FROM memo.items i
            WHERE (i.member, i.project, i.kind, i.key) = (r.member, project_id, r.kind, r.key)
        )
    LOOP
        latest := memo.bury(project_id, one.member, one.kind, one.key, '', latest);
    END LOOP;
    PERFORM memo.advance(project_id, before, latest);
END $$;
