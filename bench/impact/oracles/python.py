"""Python's oracle: a traced test suite says what is called, and jedi what a name means."""

import ast
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import jedi

from bench.impact.oracles import Oracle, Place, Verdict, short_name
from bench.impact.oracles.causes import explain
from bench.impact.oracles.tracer import CONSTRUCTORS

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_ELSEWHERE = "elsewhere"


class Name(NamedTuple):
    text: str
    line: int
    column: int


class Module:
    """Where one file's names and definitions stand."""

    def __init__(self, file: Path) -> None:
        source = file.read_text(encoding="utf-8")
        self._lines = source.encode().split(b"\n")
        tree = ast.parse(source)
        self.definitions = dict(_definitions(tree, ""))
        self.on_line: dict[int, list[Name]] = {}
        #: The names that an expression ending at a line and column can call.
        self.called: dict[tuple[int, int], list[Name]] = {}
        for node in ast.walk(tree):
            is_call = isinstance(node, ast.Call)
            if name := self._name(node.func if is_call else node):
                # A bare name or attribute calls too, as a decorator or a property.
                self.called.setdefault((node.end_lineno, node.end_col_offset), []).append(name)
                if not is_call:
                    self.on_line.setdefault(name.line, []).append(name)

    def _name(self, node: ast.AST) -> Name | None:
        if not isinstance(node, ast.Name | ast.Attribute):
            return None
        text = node.id if isinstance(node, ast.Name) else node.attr
        # ast counts bytes, and jedi characters.
        before = self._lines[node.end_lineno - 1][: node.end_col_offset].decode(errors="ignore")
        return Name(text, node.end_lineno, len(before) - 1)


def _definitions(node: ast.AST, prefix: str) -> Iterator[tuple[int, str]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _DEFINITIONS):
            yield child.lineno, prefix + child.name
            yield from _definitions(child, f"{prefix}{child.name}.")
        else:
            yield from _definitions(child, prefix)


class Modules(dict[str, Module | None]):
    """Files by path, parsed on first use. None stands for anything that is not Python."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def __missing__(self, path: str) -> Module | None:
        try:
            self[path] = Module(self.root / path) if path.endswith(".py") else None
        except (OSError, SyntaxError, ValueError):
            self[path] = None
        return self[path]


def trace(root: Path, libraries: Path, out: Path) -> dict[str, Any]:
    if not out.exists():
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(map(str, (root / "src", root, libraries))),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        command = [sys.executable, "-P", Path(__file__).with_name("tracer.py"), out]
        with out.with_suffix(".log").open("w") as log:
            subprocess.run(
                command, cwd=root, env=environment, stdin=subprocess.DEVNULL, stdout=log, check=True
            )
    return json.loads(out.read_text())


def named_calls(calls: list[list[Any]], modules: Modules) -> dict[str, set[Place]]:
    """The calls into the package whose site spells the target's name, at that name's line."""
    uses: dict[str, set[Place]] = {}
    for symbol, path, line, column in calls:
        file, _, qualified = symbol.partition("::")
        home, site = modules[file], modules[path]
        if not file.startswith("src/") or not home or not site:
            continue
        for name in site.called.get((line, column), ()):
            if name.text == short_name(symbol) and qualified in home.definitions.values():
                uses.setdefault(symbol, set()).add((path, name.line))
    return uses


class Jedi:
    def __init__(
        self, modules: Modules, constructors: dict[str, list[str]], answers: dict[str, list[str]]
    ) -> None:
        self._modules, self._constructors, self._answers = modules, constructors, answers
        self._root = modules.root
        self._project = jedi.Project(self._root, sys_path=[str(self._root / "src"), *sys.path])

    def judge(self, symbol: str, place: Place) -> Verdict:
        path, line = place
        module, wanted = self._modules[path], short_name(symbol)
        names = module.on_line.get(line, []) if module else []
        spelled = [name for name in names if name.text == wanted]
        # An alias or a call of a class refers to the symbol under another name.
        answers = [self._meanings(path, name) for name in spelled or names]
        meanings = {meaning for answer in answers for meaning in answer}
        if wanted in CONSTRUCTORS:
            meanings |= {each for cls in meanings for each in self._constructors.get(cls, ())}
        if symbol in meanings:
            return "agrees"
        return "silent" if spelled and not all(answers) else "differs"

    def _meanings(self, path: str, name: Name) -> list[str]:
        key = f"{path}:{name.line}:{name.column}"
        if key not in self._answers:
            self._answers[key] = sorted({self._symbol(each) for each in self._ask(path, name)})
        return self._answers[key]

    def _ask(self, path: str, name: Name) -> list[Any]:
        # A script that is kept gives up sooner, so answers would depend on the order of questions.
        script = jedi.Script(
            path=self._root / path, project=self._project, environment=jedi.InterpreterEnvironment()
        )
        try:
            found = script.goto(name.line, name.column, follow_imports=True)
            if found and all(each.type in ("class", "function", "property") for each in found):
                return found
            values = script.infer(name.line, name.column)
            return found + [each for each in values if each.type in ("class", "function")]
        except Exception:  # jedi fails on some code, which is no answer.
            return []

    def _symbol(self, found: Any) -> str:
        file = found.module_path
        if not file or not file.is_relative_to(self._root) or found.type == "param":
            return _ELSEWHERE
        path = file.relative_to(self._root).as_posix()
        module = self._modules[path]
        qualified = module.definitions.get(found.line) if module else None
        return f"{path}::{qualified}" if qualified else _ELSEWHERE


@contextmanager
def oracle(root: Path, libraries: Path, cache: Path) -> Iterator[Oracle]:
    """For a package with ``src/`` and ``tests/``. jedi's answers are saved on leaving."""
    traced, modules = trace(root, libraries, cache / "trace.json"), Modules(root)
    saved = cache / "jedi.json"
    answers = json.loads(saved.read_text()) if saved.exists() else {}
    judge = Jedi(modules, traced["constructors"], answers).judge
    try:
        uses = named_calls(traced["calls"], modules)
        yield Oracle(uses, judge, traced=True, explain=partial(explain, root))
    finally:
        saved.write_text(json.dumps(answers))
