"""What the tests need in order to write a host's logs."""

import json
from datetime import UTC, datetime


def iso(time):
    return datetime.fromtimestamp(time / 1000, UTC).isoformat(timespec="milliseconds")


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False, indent=2), "utf-8")
