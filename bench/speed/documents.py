"""Adding a long PDF, against extracting its text with the same library.

Each side runs in a fresh process, in turn. Its clock covers loading PDFium and reading the file.
Memo's also covers redacting, storing and indexing, in a new home that is already open.
"""

import ast
import json
import statistics
import subprocess
import sys
import sysconfig
import textwrap
import zlib
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from pydoc_data.topics import topics
from tempfile import TemporaryDirectory

TARGET_RATIO = 2
TARGET_MB = 300
_LINES_PER_PAGE = 48
_LINE_CHARS = 90

_EXTRACT = """
start, cpu = time.perf_counter(), time.process_time()
import pypdfium2
pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(sys.argv[1])]
result = {"seconds": time.perf_counter() - start, "characters": sum(map(len, pages))}
result["cpu"] = time.process_time() - cpu
"""
_ADD = """
from memo_plugin import Memo
with Memo(sys.argv[2]) as memo:
    start, cpu = time.perf_counter(), time.process_time()
    added = memo.add_document(sys.argv[1], cwd=sys.argv[3])
    result = {"seconds": time.perf_counter() - start, "parts": added["parts"]}
    result["cpu"] = time.process_time() - cpu
    start = time.perf_counter()
    found = memo.call("memo_search", {"query": sys.argv[4], "kind": "documents"}, cwd=sys.argv[3])
    result |= {"search": time.perf_counter() - start, "found": bool(found.get("documents"))}
"""
# Linux only. `ru_maxrss` would not do: a child inherits its parent's.
_REPORT = """
peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(json.dumps(result | {"mb": int(peak) * 1024 / 1e6}))
"""


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--pages", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--pdf", type=Path, help="a PDF of your own, instead of a generated one")
    parser.add_argument("--query", default="function", help="a word that the PDF holds")


def run(args: Namespace) -> int:
    with TemporaryDirectory() as folder, TemporaryDirectory() as project:
        path = args.pdf.resolve() if args.pdf else _generate(Path(folder, "long.pdf"), args.pages)
        theirs, ours = [], []
        for number in range(args.rounds):
            theirs.append(_measure(_EXTRACT, folder, path))
            ours.append(_measure(_ADD, folder, path, f"{folder}/home{number}", project, args.query))
    if not all(result["found"] for result in ours):
        raise SystemExit(f"A search for {args.query!r} did not find the document.")
    extracting, adding = (statistics.median(r["seconds"] for r in side) for side in (theirs, ours))
    searching = statistics.median(result["search"] for result in ours)
    ratio, peak = adding / extracting, max(result["mb"] for result in ours)
    print(f"{theirs[0]['characters']:,} characters in {ours[0]['parts']:,} parts.")
    print(f"Adding {adding:.2f} s, extracting {extracting:.2f} s: {ratio:.2f} times.")
    their_cpu, our_cpu = (statistics.median(r["cpu"] for r in side) for side in (theirs, ours))
    print(f"In CPU time {our_cpu:.2f} s and {their_cpu:.2f} s: {our_cpu / their_cpu:.2f} times.")
    print(f"The first search afterwards {searching:.2f} s. Peak memory of both {peak:.0f} MB.")
    print(f"The targets are at most {TARGET_RATIO} times and {TARGET_MB} MB.")
    return int(ratio > TARGET_RATIO or peak > TARGET_MB)


def _measure(code: str, user_home: str, *arguments: object) -> dict[str, float]:
    command = [sys.executable, "-c", f"import json, sys, time{code}{_REPORT}", *map(str, arguments)]
    # A search reads the hosts' logs, so it must not see the user's.
    env = {"HOME": user_home, "PATH": "/usr/bin:/bin", "PYTHONPATH": str(Path(__file__).parents[2])}
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, env=env, check=True).stdout)


def _generate(path: Path, count: int) -> Path:
    lines = (
        line for text in _prose() for line in textwrap.wrap(" ".join(text.split()), _LINE_CHARS)
    )
    pages = [list(islice(lines, _LINES_PER_PAGE)) for _ in range(count)]
    if not all(pages):
        raise SystemExit(f"There is not enough prose for {count} pages. Name a file with --pdf.")
    path.write_bytes(pdf([text_page(page) for page in pages]))
    return path


def _prose() -> Iterator[str]:
    """Python's language reference and its library's docstrings, with no paragraph twice."""
    seen = set()
    for text in _manuals():
        for paragraph in text.split("\n\n"):
            if paragraph not in seen:
                seen.add(paragraph)
                yield paragraph


def _manuals() -> Iterator[str]:
    yield from topics.values()
    library = Path(sysconfig.get_path("stdlib"))
    for path in [*sorted(library.glob("*.py")), *sorted(library.glob("*/*.py"))]:
        if path.parent.name not in ("test", "site-packages"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                    yield ast.get_docstring(node) or ""


def text_page(lines: list[str]) -> bytes:
    """The drawing commands of a page with these lines."""
    shown = (b"<%s> '" % line.encode("cp1252", "replace").hex().encode() for line in lines)
    return b"BT /F 10 Tf 14 TL 60 750 Td\n%s\nET" % b"\n".join(shown)


def pdf(pages: list[bytes], trailer: bytes = b"") -> bytes:
    """A PDF whose pages have these drawing commands."""
    kids = b" ".join(b"%d 0 R" % (4 + 2 * number) for number in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 612 792]>>" % (len(pages), kids),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for packed in map(zlib.compress, pages):
        page = b"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>"
        stream = b"<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream"
        objects += [page % (len(objects) + 2), stream % (len(packed), packed)]
    data, table = bytearray(b"%PDF-1.4\n"), [b"0000000000 65535 f \n"]
    for number, body in enumerate(objects, 1):
        table.append(b"%010d 00000 n \n" % len(data))
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    end = b"xref\n0 %d\n%strailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n"
    return bytes(data) + end % (len(table), b"".join(table), len(table), trailer, len(data))
