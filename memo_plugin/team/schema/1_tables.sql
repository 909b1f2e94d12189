-- Members may only read these tables, and only their team's rows. They write through functions.
-- A member is told by session_user, the role that logged in, which SET ROLE does not change.
CREATE SCHEMA memo;

CREATE TABLE memo.version (version integer NOT NULL);
INSERT INTO memo.version VALUES (0);

CREATE TABLE memo.teams (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text NOT NULL CHECK (length(name) BETWEEN 1 AND 64),
    -- The last number given to a change. Writers take turns by locking this row.
    counter bigint NOT NULL DEFAULT 0
);

CREATE TABLE memo.members (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    team uuid NOT NULL REFERENCES memo.teams ON DELETE CASCADE,
    name text NOT NULL CHECK (length(name) BETWEEN 1 AND 64),
    -- Random, since the whole cluster can read the names of roles. NULL once removed.
    role name UNIQUE
);

-- With a plain index, EXPLAIN ANALYZE counts the hidden rows whose name is in a range, and so
-- spells the name. Row-level security keeps members from searching an index on this expression.
CREATE UNIQUE INDEX ON memo.teams ((name || ''));
CREATE UNIQUE INDEX ON memo.members (team, (name || ''));

CREATE TABLE memo.projects (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    team uuid NOT NULL REFERENCES memo.teams ON DELETE CASCADE,
    identity text NOT NULL CHECK (length(identity) BETWEEN 1 AND 200),
    -- The number of the project's last change.
    head bigint NOT NULL DEFAULT 0,
    UNIQUE (team, identity)
);

-- The numbers that each write used. A cursor outside them all is from a history that was lost.
CREATE TABLE memo.writes (
    project uuid REFERENCES memo.projects ON DELETE CASCADE,
    first bigint NOT NULL,
    last bigint,
    PRIMARY KEY (project, last)
);

CREATE TABLE memo.items (
    project uuid REFERENCES memo.projects ON DELETE CASCADE,
    member uuid REFERENCES memo.members ON DELETE CASCADE,
    kind text CHECK (kind IN ('note', 'session')),
    key text CHECK (length(key) BETWEEN 1 AND 200),
    -- A tombstone is part -1, so it outlives parts sent later and still clears the older ones.
    part integer,
    seq bigint NOT NULL,
    home text NOT NULL CHECK (length(home) <= 200),
    body bytea CHECK (octet_length(body) <= 4194304),
    CHECK (CASE WHEN body IS NULL THEN part = -1 ELSE part >= 0 END),
    PRIMARY KEY (member, project, kind, key, part),
    UNIQUE (project, seq)
);

CREATE FUNCTION memo.my_team() RETURNS uuid
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'SELECT team FROM memo.members WHERE role = session_user';

ALTER TABLE memo.teams ENABLE ROW LEVEL SECURITY;
ALTER TABLE memo.members ENABLE ROW LEVEL SECURITY;
ALTER TABLE memo.projects ENABLE ROW LEVEL SECURITY;
ALTER TABLE memo.writes ENABLE ROW LEVEL SECURITY;
ALTER TABLE memo.items ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_team ON memo.teams FOR SELECT USING (id = (SELECT memo.my_team()));
CREATE POLICY own_team ON memo.members FOR SELECT USING (team = (SELECT memo.my_team()));
CREATE POLICY own_team ON memo.projects FOR SELECT USING (team = (SELECT memo.my_team()));
CREATE POLICY own_team ON memo.items FOR SELECT USING (project IN (SELECT id FROM memo.projects));

REVOKE ALL ON SCHEMA memo FROM PUBLIC;
REVOKE ALL ON ALL TABLES IN SCHEMA memo FROM PUBLIC;
GRANT USAGE ON SCHEMA memo TO PUBLIC;
GRANT SELECT ON memo.version, memo.teams, memo.members, memo.projects, memo.items TO PUBLIC;
