"""What Memo has stored of a host's logs, as a search and a read show it."""

import tarfile

from memo_plugin.app import Engine
from memo_plugin.privacy import erasure


def found(memo, query):
    memo.sync()
    return memo.call("memo_search", {"query": query, "scope": "all"})["sessions"]


def messages(memo, hit):
    asked = {"sessionId": hit["sessionId"], "after": 50, "scope": "all"}
    return memo.call("memo_read", asked)["messages"]


def said(memo, query):
    """The texts of each session that matches."""
    return [[one["text"] for one in messages(memo, hit)] for hit in found(memo, query)]


def transcripts(source, folder):
    return [one for log in source.logs(folder) for one in source.read(log, {})]


def sample(shared, name):
    """The bytes of one of the real logs."""
    with tarfile.open(shared / "host-samples.tar.xz") as samples:
        return samples.extractfile(f"host-samples/{name}").read()


def erase(home, hit):
    with Engine(home) as engine:
        context = engine.context()
        erasure.erase(context, erasure.select_one(context, hit["sessionId"]))
