"""The plugin of docs/plugins.md, as 0.1.0 printed it."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from memo_plugin import hookspecs as memo


def list_chats(folder):
    for path in folder.iterdir():
        if path.suffix == ".chat":
            stat = path.stat()
            yield memo.Log(
                key=path.name,
                token=f"{stat.st_size}:{stat.st_mtime_ns}",
                modified=int(stat.st_mtime * 1000),
                path=path,
            )


def read_chat(log, cursor):
    # The last piece is empty, or a line that Scribe is still writing.
    lines = log.path.read_text("utf-8", "replace").split("\n")[:-1]
    messages = []
    for number in range(cursor.get("line", 0), len(lines)):
        speaker, _, text = lines[number].partition(": ")
        role = "user" if speaker == "me" else "assistant"
        messages.append(memo.Message(role=role, text=text, time=log.modified, id=str(number)))
    yield memo.Transcript(session=log.path.stem, messages=messages, cursor={"line": len(lines)})


@memo.hookimpl
def memo_sources():
    return [memo.Source(name="scribe", folder="~/.scribe", logs=list_chats, read=read_chat)]


class FirstMention(Struct):
    topic: Annotated[str, Meta(description="A few words.")]


def first_mention(context, arguments):
    hits = context.call("memo_search", {"query": arguments.topic, "limit": 50})["sessions"]
    return {"first": min(hits, key=lambda hit: hit["time"], default=None)}


@memo.hookimpl
def memo_tools():
    return [
        memo.Tool(
            name="memo_first_mention",
            description="Find the earliest of the sessions that best match a topic.",
            arguments=FirstMention,
            run=first_mention,
        )
    ]


def config():
    return Path.home() / ".scribe" / "memo.conf"


def install(setup):
    text = f"python = {setup.python}\nhome = {setup.home}\n"
    if config().exists() and config().read_text("utf-8") == text:
        return memo.Plan()
    edit = memo.Edit(path=config(), text=text, purpose="tell Scribe where Memo is")
    return memo.Plan(edits=[edit], advice=["Restart Scribe."])


def uninstall(setup):
    edit = memo.Edit(path=config(), text=None, purpose="make Scribe forget Memo")
    return memo.Plan(edits=[edit] if config().exists() else [])


@memo.hookimpl
def memo_hosts():
    return [
        memo.Host(
            name="scribe",
            title="Scribe",
            present=lambda: config().parent.is_dir(),
            install=install,
            uninstall=uninstall,
        )
    ]
