"""Go's oracle: ``go/types`` says what each name means, and what implements each interface."""

import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

from bench.impact.oracles import Implementers, Oracle, Place, of_references


def setting(name: str) -> str:
    """One value of ``go env``."""
    return subprocess.check_output(["go", "env", name], text=True).strip()


def oracle(root: Path, module: str, cache: Path) -> Oracle:
    saved = cache / "references.json"
    if not saved.exists():
        program = Path(__file__).with_name("references.go")
        # Without cgo, the library's packages can be checked with no C compiler.
        environment = os.environ | {"CGO_ENABLED": "0", "GOROOT": setting("GOROOT")}
        command = ["go", "run", program, root, module]
        saved.write_bytes(subprocess.check_output(command, cwd=cache, env=environment))
    answer = json.loads(saved.read_text(encoding="utf-8"))
    named = of_references(answer["references"])
    implementers: dict[str, Implementers] = {}
    dispatched: dict[str, set[Place]] = {}
    for base, path, line, symbol, concrete in answer["implementations"]:
        found = implementers.setdefault(base, Implementers(set(), set()))
        (found.concrete if concrete else found.abstract).add((path, line))
        is_method = "." in symbol.partition("::")[2]
        if concrete and is_method and base in named.uses:
            dispatched.setdefault(symbol, set()).update(named.uses[base])
    return replace(named, implementers=implementers, dispatched=dispatched)
