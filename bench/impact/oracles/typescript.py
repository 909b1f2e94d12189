"""TypeScript's oracle: the compiler's checker says what each name means."""

import json
import subprocess
from pathlib import Path

from bench.impact.oracles import Oracle, Place, Verdict, short_name


def oracle(root: Path, compiler: Path, cache: Path) -> Oracle:
    saved = cache / "references.json"
    if not saved.exists():
        script = Path(__file__).with_name("references.js")
        saved.write_bytes(subprocess.check_output(["node", script, compiler, root]))
    uses: dict[str, set[Place]] = {}
    meant: set[tuple[str, Place]] = set()
    unknown: set[tuple[str, Place]] = set()
    for path, line, name, symbols in json.loads(saved.read_text(encoding="utf-8")):
        if not symbols:
            unknown.add((name, (path, line)))
        for symbol in symbols:
            meant.add((symbol, (path, line)))
            if "::" in symbol and name != "super":
                uses.setdefault(symbol, set()).add((path, line))

    def judge(symbol: str, place: Place) -> Verdict:
        if (symbol, place) in meant:
            return "agrees"
        return "silent" if (short_name(symbol), place) in unknown else "differs"

    return Oracle(uses, judge)
