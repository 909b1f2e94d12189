"""A project marks its lines: "calls" for a caller of a symbol, "maybe" for a possible user."""

import re

MARK = re.compile(r"(calls|maybe) ([\w./:?!]+)")


def write(root, project):
    for path, source in project.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        # The marks themselves are mentions, so they are not written.
        (root / path).write_text(re.sub(r"(?m)(#|//) (calls|maybe) .*$|\{/\* calls .*", "", source))


def differences(memo, root, project):
    """Each use that is reported but not marked, or marked but not reported."""
    write(root, project)
    expected, wrong = {}, []
    for path, source in project.items():
        for line, text in enumerate(source.split("\n"), 1):
            for kind, symbol in MARK.findall(text):
                expected.setdefault(symbol, set()).add((kind, path, line))
    assert expected
    for symbol, places in expected.items():
        path, name = symbol.split(":") if "/" in symbol else (None, symbol)
        reply = memo.call("memo_impact", {"symbol": name, "path": path}, cwd=root)
        found = {("calls", place["path"], place["line"]) for place in reply["callers"]}
        possible = [place for place in reply["possible"] if place["reason"] != "import"]
        found |= {("maybe", place["path"], place["line"]) for place in possible}
        for kind, path, line in sorted(found ^ places):
            fault = "unmarked" if (kind, path, line) in found else "missed"
            wrong.append(
                f"{fault}: {kind} {symbol}: {project[path].splitlines()[line - 1].strip()}"
            )
    return wrong
