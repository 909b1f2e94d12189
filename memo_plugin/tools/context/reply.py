"""Gathers what bears on a task. Whatever cannot be had becomes a warning."""

from dataclasses import replace

import msgspec

from memo_plugin.code.search.excerpts import Excerpt
from memo_plugin.code.search.units import MAX_BODY_CHARS
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.errors import Cancelled, MemoError
from memo_plugin.formats.arguments import parse
from memo_plugin.model import Json
from memo_plugin.rank.query import unquoted
from memo_plugin.recall import note_views, replies, worktree
from memo_plugin.recall.context import Context
from memo_plugin.recall.task import code, files, notes
from memo_plugin.text.redact import storable
from memo_plugin.tools.context import budget
from memo_plugin.tools.context.budget import Item

MAX_TASK_CHARS = 100_000
_HITS, _SNIPPET_CHARS = 8, 300
#: How many sessions are shown, if the search is sure of them and if it is not.
_SESSIONS, _DOUBTFUL_SESSIONS = 4, 2
#: A note on a file further down the list is too unlikely to apply.
_NOTED_FILES = 6
#: The body of a file further down is not worth its room.
_FULL_FILES = 6
_BRIEF_CHARS = 200


def answer(context: Context, task: str, max_chars: int) -> Json:
    if not task.strip():
        raise MemoError("memo_context: `task` is empty. Say in a sentence what you will do.")
    if len(task) > MAX_TASK_CHARS:
        raise MemoError(
            f"memo_context: `task` is over {MAX_TASK_CHARS:,} characters. Pass its telling part."
        )
    found = _search(context, task)
    rest: Json = {"size": "unknown"}
    rest |= {name: found[name] for name in ("indexing", "warnings") if name in found}
    sure = found["confidence"] == "strong"
    hits = found["sessions"][: _SESSIONS if sure else _DOUBTFUL_SESSIONS]
    if hits:
        rest["confidence"] = found["confidence"]
    change = code.Change()
    items: dict[str, list[Item]] = {"code": [], "tests": []}
    if tree := _tree(context, rest):
        change = code.likely(tree, task, files.edited_by(context, hits))
        items["code"] = [_code(tree, one, at < _FULL_FILES) for at, one in enumerate(change.code)]
        items["tests"] = [Item(_place(tree, excerpt)) for excerpt in change.tests]
        rest["size"] = change.size
    applying = notes.applying(context, found["notes"], change.code[:_NOTED_FILES])
    recalled = {
        "notes": [_note(note) for note in applying],
        "sessions": [Item(_without(hit, "events", "time")) for hit in hits],
        "documents": [Item(hit) for hit in found.get("documents", ())],
    }
    reply = budget.within(recalled | items, rest, max_chars)
    note_views.count_uses(context, reply["notes"])
    return reply


def _search(context: Context, task: str) -> Json:
    """Nobody asked this search, so it is not tallied. Quotes in a task require nothing."""
    tool = context.plugins.tools["memo_search"]
    arguments = {"query": unquoted(task), "limit": _HITS, "snippetChars": _SNIPPET_CHARS}
    untallied = replace(context, caller=msgspec.structs.replace(context.caller, tallied=False))
    return tool.run(untallied, parse(tool, arguments))


def _tree(context: Context, reply: Json) -> Tree | None:
    try:
        tree = worktree.tree(context)
    except Cancelled:
        raise
    except MemoError as error:
        replies.warn(reply, str(error))
        return None
    worktree.admit(reply, tree)
    # Nearly every project has some binary files, and they do not bear on a task.
    reply.pop("skipped", None)
    return tree


def _without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def _note(note: Json) -> Item:
    if len(note["text"]) <= _BRIEF_CHARS:
        return Item(note)
    return Item(note, note | {"text": f"{note['text'][:_BRIEF_CHARS]}…", "cut": True})


def _place(tree: Tree, excerpt: Excerpt) -> Json:
    path = storable(excerpt.path, tree.cache.patterns)
    return {"path": path, **tree.place(excerpt.path, excerpt.line), "symbol": excerpt.symbol}


def _code(tree: Tree, excerpt: Excerpt, likely: bool) -> Item:
    place = _place(tree, excerpt)
    full = place | {"level": "full", "text": excerpt.body}
    if len(excerpt.body) <= len(excerpt.signature):
        return Item(full)
    short = place | {"level": "signature", "text": excerpt.signature}
    # A body that was cut must not pass for a whole one.
    return Item(full, short) if likely and len(excerpt.body) < MAX_BODY_CHARS else Item(short)
