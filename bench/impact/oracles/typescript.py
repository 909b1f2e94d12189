"""TypeScript's oracle: the compiler's checker says what each name means."""

import json
import subprocess
from pathlib import Path

from bench.impact.oracles import Oracle, of_references


def oracle(root: Path, compiler: Path, cache: Path) -> Oracle:
    saved = cache / "references.json"
    if not saved.exists():
        script = Path(__file__).with_name("references.js")
        saved.write_bytes(subprocess.check_output(["node", script, compiler, root]))
    return of_references(json.loads(saved.read_text(encoding="utf-8")))
