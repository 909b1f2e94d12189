-- SQLSTATE MM001 means "not a member", and MM002 "no such cursor".

CREATE FUNCTION memo.me() RETURNS memo.members LANGUAGE plpgsql STABLE AS $$
DECLARE
    me memo.members;
BEGIN
    SELECT * INTO me FROM memo.members WHERE role = session_user;
    IF NOT FOUND THEN
        RAISE 'not a member of a team' USING ERRCODE = 'MM001';
    END IF;
    RETURN me;
END $$;

-- Lock the team's counter until commit, so that numbers are in commit order, and return it.
-- It jumps to the clock's microseconds, so a restored backup never gives out a number again.
-- A client can switch its own timeouts off, so it is the waiting writer that ends a stalled one.
CREATE FUNCTION memo.take_turn(team_id uuid) RETURNS bigint
LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
DECLARE
    latest bigint;
    holder record;
    seen text[] := '{}';
    rounds integer;
BEGIN
    FOR attempt IN 1..30 LOOP
        BEGIN
            UPDATE memo.teams
            SET counter = greatest(counter, (extract(epoch FROM clock_timestamp()) * 1e6)::bigint)
            WHERE id = team_id RETURNING counter INTO latest;
            -- This blocks nobody. It shows in pg_locks who has the turn, as a row's lock does not.
            LOCK TABLE memo.writes IN ROW EXCLUSIVE MODE;
            RETURN latest;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_stat_clear_snapshot();
        END;
        FOR holder IN
            SELECT a.pid, a.state, l.virtualtransaction AS transaction
            FROM pg_locks l
            JOIN pg_stat_activity a ON a.pid = l.pid AND a.datname = current_database()
            JOIN memo.members m ON m.role = a.usename AND m.team = team_id
            WHERE l.relation = 'memo.writes'::regclass AND l.mode = 'RowExclusiveLock'
                AND l.pid <> pg_backend_pid()
        LOOP
            seen := seen || holder.transaction;
            rounds := cardinality(array_positions(seen, holder.transaction));
            IF rounds >= 15 OR (rounds >= 2 AND holder.state <> 'active') THEN
                PERFORM pg_terminate_backend(holder.pid);
            END IF;
        END LOOP;
    END LOOP;
    RAISE 'another writer holds the team' USING ERRCODE = 'lock_not_available';
END $$;

-- Record that a write used the numbers after `before`, up to `latest`.
CREATE FUNCTION memo.advance(project_id uuid, before bigint, latest bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF latest > before THEN
        INSERT INTO memo.writes VALUES (project_id, before + 1, latest);
        UPDATE memo.projects SET head = latest WHERE id = project_id;
        UPDATE memo.teams SET counter = latest
        WHERE id = (SELECT team FROM memo.projects WHERE id = project_id);
    END IF;
END $$;

-- Erase a key's parts and leave a tombstone. Returns the last number used.
CREATE FUNCTION memo.bury(
    project_id uuid, member_id uuid, of_kind text, of_key text, sender text, latest bigint
) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM memo.items
    WHERE (member, project, kind, key) = (member_id, project_id, of_kind, of_key) AND part >= 0;
    IF NOT FOUND THEN
        RETURN latest;
    END IF;
    INSERT INTO memo.items VALUES (project_id, member_id, of_kind, of_key, -1, latest + 1, sender)
    ON CONFLICT (member, project, kind, key, part)
    DO UPDATE SET seq = excluded.seq, home = excluded.home;
    RETURN latest + 1;
END $$;

-- Bury what the sender sent of a project or, with no project, all that is the member's.
CREATE FUNCTION memo.bury_all(who memo.members, sender text, of_project text, of_kind text)
RETURNS void LANGUAGE plpgsql AS $$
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
                AND (of_project IS NULL OR home = sender) AND (of_kind IS NULL OR kind = of_kind)
        LOOP
            latest := memo.bury(project_id, who.id, item.kind, item.key, sender, latest);
        END LOOP;
        PERFORM memo.advance(project_id, before, latest);
    END LOOP;
END $$;

CREATE FUNCTION memo.withdraw(sender text, of_project text, of_kind text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'SELECT memo.bury_all(memo.me(), sender, of_project, of_kind)';

CREATE FUNCTION memo.put(
    sender text, of_project text, kinds text[], keys text[], parts integer[], bodies bytea[]
) RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    before bigint := memo.take_turn((memo.me()).team);
    latest bigint := before;
    -- Asked again, since the member may have been removed during the wait.
    me memo.members := memo.me();
    project_id uuid;
    item record;
BEGIN
    INSERT INTO memo.projects (team, identity) VALUES (me.team, of_project) ON CONFLICT DO NOTHING;
    SELECT id INTO project_id FROM memo.projects WHERE team = me.team AND identity = of_project;
    FOR item IN SELECT * FROM unnest(kinds, keys, parts, bodies) AS i (kind, key, part, body) LOOP
        IF item.body IS NULL THEN
            latest := memo.bury(project_id, me.id, item.kind, item.key, sender, latest);
            CONTINUE;
        END IF;
        INSERT INTO memo.items AS stored
        VALUES (project_id, me.id, item.kind, item.key, item.part, latest + 1, sender, item.body)
        ON CONFLICT (member, project, kind, key, part)
        DO UPDATE SET seq = excluded.seq, home = excluded.home, body = excluded.body
        WHERE stored.home <> excluded.home OR stored.body <> excluded.body;
        latest := latest + FOUND::integer;
    END LOOP;
    PERFORM memo.advance(project_id, before, latest);
END $$;

-- One batch of changes, and then a row with only `cursor` and `more`. STABLE gives it one snapshot.
-- Sorting is off so that a batch walks the index and stops, whatever the statistics say.
CREATE FUNCTION memo.changes(reader text, of_project text, since bigint) RETURNS TABLE (
    member text, kind text, key text, part integer, body bytea, cursor bigint, more boolean
) LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET enable_sort = off AS $$
DECLARE
    me memo.members := memo.me();
    shared memo.projects;
    size bigint := 0;
BEGIN
    SELECT * INTO shared FROM memo.projects WHERE team = me.team AND identity = of_project;
    IF since = coalesce(shared.head, 0) THEN
        RETURN;
    END IF;
    IF since <> 0 AND (
        SELECT first <= since FROM memo.writes
        WHERE project = shared.id AND last >= since ORDER BY last LIMIT 1
    ) IS NOT TRUE THEN
        RAISE 'no such cursor' USING ERRCODE = 'MM002';
    END IF;
    FOR member, kind, key, part, body, cursor IN
        SELECT (SELECT name FROM memo.members WHERE id = i.member),
            i.kind, i.key, greatest(i.part, 0), i.body, i.seq
        FROM memo.items i
        WHERE i.project = shared.id AND i.seq > since AND (i.member <> me.id OR i.home <> reader)
        ORDER BY i.seq
    LOOP
        RETURN NEXT;
        -- A row costs something even without a body.
        size := size + coalesce(octet_length(body), 0) + 512;
        EXIT WHEN size >= 4194304;
    END LOOP;
    more := size >= 4194304;
    RETURN QUERY SELECT NULL, NULL, NULL, NULL::integer, NULL::bytea,
        CASE WHEN more THEN cursor ELSE shared.head END, more;
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA memo FROM PUBLIC;
GRANT EXECUTE ON FUNCTION memo.my_team, memo.put, memo.withdraw, memo.changes TO PUBLIC;
