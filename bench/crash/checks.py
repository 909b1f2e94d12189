"""What a home holds, in a form that compares between homes, and the faults that it can show."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.crash.site import Site, mark
from memo_plugin.app import Engine
from memo_plugin.privacy import exports

#: How often a home holds each session, message, action, note and document.
Facts = Counter[str]

_RANDOM_ID = re.compile(r"\b[dn][0-9a-f]{10}\b")


def _exported(engine: Engine) -> list[str]:
    file = io.BytesIO()
    exports.export(engine.context(), file)
    return _RANDOM_ID.sub("ID", file.getvalue().decode()).splitlines()


def facts(engine: Engine) -> Facts:
    found = Facts()
    for line in _exported(engine):
        record = json.loads(line)
        if record["type"] == "session":  # its other fields change with each batch
            found[f"session {record['session']}"] += 1
        else:
            found[line] += 1
        if record["type"] == "document":  # one edition must be there, whichever it is
            found[f"document {record['title']}"] += 1
    return found


def between(found: Facts, before: Facts, after: Facts) -> Iterator[str]:
    """A killed step may have made any part of its change, and no other change."""
    for fact in (before & after) - found:
        yield f"lost: {fact:.200}"
    for fact in found - (before | after):
        yield f"doubled or back: {fact:.200}"


def traces(home: Path, erased: Sequence[str]) -> Iterator[str]:
    for name in erased:
        for path in filter(Path.is_file, home.rglob("*")):
            if mark(name).encode() in path.read_bytes():
                yield f"the erased {name} is still in {path.name}"


def ending(site: Site, engine: Engine, queries: Sequence[str]) -> dict[str, object]:
    """All that must be equal in two homes that have done the same work, by its name."""
    engine.history.news_for_reader()  # a rebuilt index is rightly announced
    found: dict[str, object] = {"the export": sorted(_exported(engine))}
    for query in queries:
        reply = site.call(engine, "search", query=query, scope="all")
        reply["notes"] = sorted(note["text"] for note in reply["notes"])  # their ids break ties
        found[f"the search for {query!r}"] = _RANDOM_ID.sub("ID", json.dumps(reply))
    with engine.history.archive.reading() as reader:
        reader.verify()
        found["the schema"] = sorted(reader.execute("SELECT name, sql FROM sqlite_master"))
        found["the number of clues"] = reader.execute("SELECT count(*) FROM clues").fetchone()
    if engine.settings.meaning:
        found["the set of vectors"] = vectors(engine)
    return found


def vectors(engine: Engine) -> list[tuple[str, bytes]]:
    """Each with its message's text, since documents' numbers depend on the batches."""
    history = engine.history
    parts, dead = history.vectors.parts(history.index.manifest().generation), history.dead()
    with history.archive.reading() as reader:
        return sorted(
            ("erased" if int(doc) in dead else reader.message(int(doc)).text, signs.tobytes())
            for part in parts
            for doc, signs in part.rows
        )


def litter(engine: Engine) -> Iterator[str]:
    home, indexes = engine.home.path, (engine.history.index, engine.library.index)
    listed = {entry.name for index in indexes for entry in index.manifest().segments}
    for path in home.rglob("*"):
        if path.suffix == ".tmp" or (path.suffix == ".segment" and path.name not in listed):
            yield f"{path.relative_to(home)} is left behind"
