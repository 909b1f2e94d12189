"""Reads git's settings without running git, since every search and hook needs some of them."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

from memo_plugin import files
from memo_plugin.text.patterns import lazy

#: A key as ``git config --list`` prints it, and its value.
Entry = tuple[str, str]

_SECTION = r'\[[ \t]*([\w.-]+)(?:[ \t]+"((?:[^"\\\n]|\\.)*)")?[ \t]*\]'
_VARIABLE = r'([A-Za-z][\w-]*)[ \t]*=((?:"(?:[^"\\\n]|\\.)*"|\\.|[^"\\\n#;])*)'
_TOKEN = lazy(rf"[#;][^\n]*|{_SECTION}|{_VARIABLE}", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "b": "\b", "\n": ""}
#: Git's own limit, which also ends a file that includes itself.
_MOST_INCLUDES = 10


def entries(git_folder: str | None) -> list[Entry]:
    """The system's, the person's and a repository's settings, in the order that git reads them."""
    own = _parsed(files.settings_text(os.path.join(git_folder, "config"))) if git_folder else []
    urls = [value for key, value in own if key.startswith("remote.") and key.endswith(".url")]
    paths = [*personal_files(), *([os.path.join(git_folder, "config")] if git_folder else [])]
    found = [entry for path in paths for entry in _read(path, git_folder, urls, ())]
    return [*found, *_of_environment()]


def personal_files() -> list[str]:
    """The files that git reads before a repository's own."""
    system = [os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")]
    if os.environ.get("GIT_CONFIG_NOSYSTEM", "").lower() in ("1", "true", "yes", "on"):
        system = []
    if "GIT_CONFIG_GLOBAL" in os.environ:
        return [*system, os.environ["GIT_CONFIG_GLOBAL"]]
    shared = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return [*system, os.path.join(shared, "git", "config"), os.path.expanduser("~/.gitconfig")]


def _read(
    path: str, git_folder: str | None, urls: list[str], outer: tuple[str, ...]
) -> Iterator[Entry]:
    if path in outer or len(outer) > _MOST_INCLUDES:
        return
    for key, value in _parsed(files.settings_text(path)):
        condition = re.fullmatch(r"includeif\.(.*)\.path", key)
        if key == "include.path" or (condition and _is_met(condition[1], path, git_folder, urls)):
            included = os.path.join(os.path.dirname(path), os.path.expanduser(value))
            yield from _read(included, git_folder, urls, (*outer, path))
        else:
            yield key, value


def _is_met(condition: str, path: str, git_folder: str | None, urls: list[str]) -> bool:
    """``onbranch`` is never met: a repository is the same one on every branch."""
    if condition.startswith("hasconfig:remote.*.url:"):
        return any(fnmatchcase(url, condition.split(":", 2)[2]) for url in urls)
    kind, _, pattern = condition.partition(":")
    if not git_folder or kind not in ("gitdir", "gitdir/i"):
        return False
    if pattern.startswith(("./", "~/")):
        start = os.path.dirname(path) if pattern[0] == "." else os.path.expanduser("~")
        pattern = os.path.realpath(start) + pattern[1:]
    elif not os.path.isabs(pattern):
        pattern = "*/" + pattern.removeprefix("**/")
    pattern = pattern.replace("/**/", "/*") + "*" * pattern.endswith("/")
    fold = str.lower if kind == "gitdir/i" else os.path.normcase
    return fnmatchcase(fold(os.path.normcase(git_folder)), fold(os.path.normcase(pattern)))


@lru_cache(maxsize=256)
def _parsed(text: str) -> list[Entry]:
    found, section = [], ""
    for name, inner, variable, value in _TOKEN.findall(text.replace("\r\n", "\n")):
        if name:
            section = name.lower() + ("." + re.sub(r"\\(.)", r"\1", inner) if inner else "")
        elif variable:
            plain = re.sub(r'(?s)\\(.)|"', _unescaped, value.strip())
            found.append((f"{section}.{variable.lower()}", plain))
    return found


def _unescaped(found: re.Match[str]) -> str:
    return _ESCAPES.get(found[1], found[1] or "")


def _of_environment() -> Iterator[Entry]:
    count = os.environ.get("GIT_CONFIG_COUNT", "")
    for at in range(int(count) if count.isdecimal() else 0):
        if not (key := os.environ.get(f"GIT_CONFIG_KEY_{at}")):
            return
        names = key.split(".")
        names[0], names[-1] = names[0].lower(), names[-1].lower()
        yield ".".join(names), os.environ.get(f"GIT_CONFIG_VALUE_{at}", "")
