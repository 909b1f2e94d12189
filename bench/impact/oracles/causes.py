"""Why a traced Python call can spell its target's name, and yet not refer to it in the source.

Each cause is read from the syntax alone, so Memo's answer has no say in it. Inheritance, mixins
and duck typing are no cause: there the name is the target's own, and the call must be listed.
"""

import ast
from pathlib import Path

from bench.impact.oracles import Place

PATCHED = "patched in at run time"
CLOSURE = "a nested function, passed out as a value"
BARE = "a method, run by a built-in or a variable of the same name"
BODY = "a class's own body, which a trace records as a call from its last line"


def explain(root: Path, symbol: str, place: Place) -> str | None:
    file, _, qualified = symbol.partition("::")
    outer, _, name = qualified.rpartition(".")
    path, line = place
    home = ast.parse((root / file).read_bytes())
    if any(_patches(node, name) for node in ast.walk(home)):
        return PATCHED
    classes = (one for one in _owners(home, qualified.split(".")) if isinstance(one, ast.ClassDef))
    if path == file and any(one.end_lineno == line for one in classes):
        return BODY
    owners = _owners(home, outer.split(".")) if outer else []
    if not owners or any(path == file and o.lineno <= line <= o.end_lineno for o in owners):
        return None
    if not any(isinstance(owner, ast.ClassDef) for owner in owners):
        return CLOSURE
    site = ast.walk(ast.parse((root / path).read_bytes()))
    attributes = (node for node in site if isinstance(node, ast.Attribute))
    return None if any((a.attr, a.end_lineno) == (name, line) for a in attributes) else BARE


def _patches(node: ast.AST, name: str) -> bool:
    """Whether it is ``something.name = name``."""
    if not isinstance(node, ast.Assign) or not isinstance(node.value, ast.Name):
        return False
    attributes = [each.attr for each in node.targets if isinstance(each, ast.Attribute)]
    return node.value.id == name and name in attributes


def _owners(node: ast.AST, names: list[str]) -> list[ast.AST]:
    """The definitions under ``node`` that have this qualified name."""
    if not names:
        return [node]
    found = []
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found += _owners(child, names)
        elif child.name == names[0]:
            found += _owners(child, names[1:])
    return found
