"""The steps that bring an archive up to date. A step that has been released never changes."""

import sqlite3
from collections import defaultdict

import msgspec
from pyroaring import BitMap

from memo_plugin.store.withheld import fingerprint


def _run(connection: sqlite3.Connection, script: str) -> None:
    """Statement by statement, since ``executescript`` would end the transaction."""
    for statement in script.split(";"):
        connection.execute(statement)


def _create(connection: sqlite3.Connection) -> None:
    _run(
        connection,
        """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
    INSERT INTO meta VALUES ('owner', lower(hex(randomblob(8)))), ('next', 0), ('redaction', 1);
    CREATE TABLE sessions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
        source TEXT NOT NULL, key TEXT NOT NULL, title TEXT, opening TEXT, cwd TEXT, project TEXT,
        parent TEXT, created INTEGER, updated INTEGER, compacted INTEGER,
        messages INTEGER NOT NULL, next_seq INTEGER NOT NULL, reader INTEGER NOT NULL,
        imported INTEGER NOT NULL, vanished INTEGER NOT NULL, hidden INTEGER NOT NULL,
        guarded INTEGER NOT NULL
    );
    CREATE UNIQUE INDEX sessions_by_key ON sessions (key, source);
    CREATE TABLE blocks (
        doc INTEGER PRIMARY KEY, session INTEGER NOT NULL, first INTEGER NOT NULL,
        last INTEGER NOT NULL, keys BLOB NOT NULL, data BLOB NOT NULL
    );
    CREATE INDEX blocks_by_session ON blocks (session, first, last, keys);
    CREATE TABLE edits (
        path TEXT NOT NULL, session INTEGER NOT NULL, PRIMARY KEY (path, session)
    ) WITHOUT ROWID;
    CREATE TABLE sets (name TEXT PRIMARY KEY, members BLOB NOT NULL);
    CREATE TABLE logs (
        source TEXT NOT NULL, folder TEXT NOT NULL, key TEXT NOT NULL, token TEXT NOT NULL,
        cursor BLOB NOT NULL, reader INTEGER NOT NULL, session INTEGER, problem TEXT,
        pending INTEGER NOT NULL, gone INTEGER NOT NULL, PRIMARY KEY (source, folder, key)
    ) WITHOUT ROWID;
    CREATE INDEX logs_by_session ON logs (session);
    CREATE INDEX logs_pending ON logs (pending) WHERE pending;
    CREATE INDEX logs_with_problems ON logs (gone) WHERE problem IS NOT NULL;
    """,
    )


def _add_places_and_lineage(connection: sqlite3.Connection) -> None:
    """A log may hold several sessions, and a session may have several folders and origins."""
    connection.create_function("fingerprint", -1, fingerprint)
    connection.create_function(
        "places",
        2,
        lambda cwd, project: msgspec.msgpack.encode([[cwd or project, project]] if project else []),
    )
    # A log's key and its cursor may name a project's folder, so keys are hashed from here on.
    _run(
        connection,
        """
    CREATE TABLE log_sessions (
        source TEXT NOT NULL, folder TEXT NOT NULL, key TEXT NOT NULL, session INTEGER NOT NULL,
        PRIMARY KEY (source, folder, key, session)
    ) WITHOUT ROWID;
    CREATE INDEX log_sessions_by_session ON log_sessions (session);
    INSERT INTO log_sessions
        SELECT source, folder, fingerprint(key), session FROM logs WHERE session NOT NULL;
    CREATE TABLE bookmarks (
        source TEXT NOT NULL, folder TEXT NOT NULL, key TEXT NOT NULL, token TEXT NOT NULL,
        cursor BLOB NOT NULL, reader INTEGER NOT NULL, problem TEXT, label TEXT,
        pending INTEGER NOT NULL, gone INTEGER NOT NULL, PRIMARY KEY (source, folder, key)
    ) WITHOUT ROWID;
    INSERT INTO bookmarks SELECT source, folder, fingerprint(key),
        CASE WHEN problem IS NULL THEN token ELSE '' END,
        CASE WHEN gone OR session IS NULL OR problem NOT NULL THEN x'7b7d' ELSE cursor END,
        reader, NULL, NULL, pending, gone FROM logs;
    DROP TABLE logs;
    ALTER TABLE bookmarks RENAME TO logs;
    CREATE INDEX logs_pending ON logs (pending) WHERE pending;
    CREATE INDEX logs_with_problems ON logs (gone) WHERE problem IS NOT NULL;

    CREATE TABLE lineage (
        origin TEXT NOT NULL, heir TEXT NOT NULL, session INTEGER, parted INTEGER,
        PRIMARY KEY (origin, heir)
    ) WITHOUT ROWID;
    CREATE INDEX lineage_by_heir ON lineage (heir);
    CREATE INDEX lineage_by_session ON lineage (session);
    INSERT INTO lineage SELECT fingerprint(source, parent), fingerprint(source, key), number,
        1 << 53 FROM sessions WHERE parent NOT NULL;
    CREATE TABLE guards (name TEXT PRIMARY KEY, since INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE withheld_marks (mark BLOB PRIMARY KEY) WITHOUT ROWID;
    INSERT INTO meta SELECT 'guarded', (SELECT json_group_array(number) FROM sessions WHERE guarded)
        WHERE EXISTS (SELECT 1 FROM sessions WHERE guarded);
    INSERT INTO meta SELECT 'traces', 1 WHERE EXISTS (SELECT 1 FROM logs);

    ALTER TABLE sessions RENAME COLUMN guarded TO places;
    UPDATE sessions SET places = places(cwd, project)
    """,
    )
    folders: defaultdict[str, BitMap] = defaultdict(BitMap)
    query = "SELECT coalesce(cwd, project), number FROM sessions WHERE project NOT NULL"
    for folder, number in connection.execute(query):
        folders[folder].add(number)
    rows = ((f"folder:{folder}", members.serialize()) for folder, members in folders.items())
    connection.executemany("INSERT INTO sets VALUES (?, ?)", rows)


def _add_actions(connection: sqlite3.Connection) -> None:
    """What sessions did, and the hashes by which each action is found."""
    _run(
        connection,
        """
    CREATE TABLE actions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, session INTEGER NOT NULL, key BLOB NOT NULL,
        kind INTEGER NOT NULL, time INTEGER NOT NULL, text TEXT NOT NULL, place INTEGER NOT NULL,
        mark BLOB NOT NULL, exit INTEGER, masked INTEGER NOT NULL, failure TEXT NOT NULL,
        hash TEXT NOT NULL, added BLOB NOT NULL, removed BLOB NOT NULL, names BLOB NOT NULL
    );
    CREATE UNIQUE INDEX actions_by_session ON actions (session, key);
    CREATE INDEX actions_by_time ON actions (kind, time);
    CREATE INDEX edits_by_session ON edits (session);
    CREATE TABLE clues (
        clue INTEGER NOT NULL, action INTEGER NOT NULL, PRIMARY KEY (clue, action)
    ) WITHOUT ROWID
    """,
    )


def _add_documents(connection: sqlite3.Connection) -> None:
    """The files and texts that a person added, each cut into parts."""
    _run(
        connection,
        """
    CREATE TABLE documents (
        id TEXT PRIMARY KEY, project TEXT NOT NULL, folder TEXT NOT NULL, path TEXT,
        title TEXT NOT NULL, time INTEGER NOT NULL, expires INTEGER, hidden INTEGER NOT NULL,
        digest TEXT NOT NULL, redaction INTEGER NOT NULL, first INTEGER NOT NULL,
        size INTEGER NOT NULL
    );
    CREATE TABLE parts (
        number INTEGER PRIMARY KEY, text TEXT NOT NULL, heading TEXT, page INTEGER,
        continues INTEGER NOT NULL
    )
    """,
    )


def _add_sharing(connection: sqlite3.Connection) -> None:
    """Whose each session is, which have changed, and what was exchanged with a team."""
    _run(
        connection,
        """
    ALTER TABLE sessions ADD COLUMN member TEXT;
    ALTER TABLE sessions ADD COLUMN share TEXT;
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, session INTEGER NOT NULL UNIQUE
    );
    CREATE TABLE shares (
        share TEXT PRIMARY KEY, change INTEGER NOT NULL, rules TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE sent (
        share TEXT NOT NULL, key TEXT NOT NULL, session INTEGER NOT NULL,
        edition INTEGER NOT NULL, parts INTEGER NOT NULL, digests BLOB, PRIMARY KEY (share, key)
    );
    CREATE INDEX sent_by_session ON sent (share, session);
    CREATE TABLE editions (key TEXT PRIMARY KEY, edition INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE kept_hidden (key TEXT PRIMARY KEY) WITHOUT ROWID
    """,
    )


def _keep_more(connection: sqlite3.Connection) -> None:
    """Format 4."""
    _run(connection, "CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent NOT NULL")
    _refine_withholding(connection)
    _unplace(connection)
    _frame_parts(connection)
    _doubt_pipes(connection)


def _frame_parts(connection: sqlite3.Connection) -> None:
    """A part that was cut from a table or a code block has its header or its fences."""
    _run(
        connection,
        """
    ALTER TABLE parts ADD COLUMN opening TEXT NOT NULL DEFAULT '';
    ALTER TABLE parts ADD COLUMN closing TEXT NOT NULL DEFAULT ''
    """,
    )


def _doubt_pipes(connection: sqlite3.Connection) -> None:
    """A piped command counted as passed on its filter's status. Its log, if any, tells better."""
    connection.execute(
        "UPDATE actions SET masked = 1 WHERE kind = 0 AND exit = 0 AND instr(text, '|')"
    )
    connection.execute(
        """UPDATE logs SET reader = 0 WHERE (source, folder, key) IN (
            SELECT source, folder, key FROM log_sessions
            WHERE session IN (SELECT session FROM actions WHERE kind = 0)
        )"""
    )


def _unplace(connection: sqlite3.Connection) -> None:
    """A built-in host's session whose folder is not known no longer shows in every project."""
    hosts = (
        "aider claude-code cline codex continue copilot cursor dsh gemini goose kilo kimi kimi-cli "
        "opencode pi qwen roo vscode zed"
    )
    unknown = "project IS NULL AND reader > 0 AND instr(?, ' ' || source || ' ')", (f" {hosts} ",)
    rows = connection.execute(f"SELECT number FROM sessions WHERE {unknown[0]}", unknown[1])
    numbers, blank = BitMap(number for (number,) in rows), msgspec.msgpack.encode([["", ""]])
    connection.execute(f"UPDATE sessions SET places = ? WHERE {unknown[0]}", (blank, *unknown[1]))
    query = "SELECT members FROM sets WHERE name = 'project:'"
    for (members,) in connection.execute(query).fetchall():
        left = BitMap.deserialize(members) - numbers
        connection.execute("REPLACE INTO sets VALUES ('project:', ?)", (left.serialize(),))


def _refine_withholding(connection: sqlite3.Connection) -> None:
    """A mark may be spared by an erasure, and a taint may come from a private span.

    The logs of tainted sessions are read again, to mask what repeats their spans.
    """
    connection.create_function("fingerprint", -1, fingerprint)
    _run(
        connection,
        """
    ALTER TABLE withheld_marks ADD COLUMN spared INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE guards ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
    UPDATE guards SET private = 1;
    UPDATE logs SET reader = 0 WHERE (source, folder, key) IN (
        SELECT held.source, held.folder, held.key
        FROM log_sessions AS held JOIN sessions ON number = held.session
        WHERE fingerprint(sessions.source, sessions.key) IN (SELECT name FROM guards)
    );
    INSERT INTO meta SELECT 'raw keys', 1 WHERE EXISTS (SELECT 1 FROM blocks)
    """,
    )


#: Step ``n`` takes a file from version ``n`` to ``n + 1``, within one transaction.
MIGRATIONS = (
    _create,
    _add_places_and_lineage,
    _add_actions,
    _add_documents,
    _add_sharing,
    _keep_more,
)
