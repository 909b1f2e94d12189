"""Which lines a heredoc or a replacement writes."""

import pytest

from memo_plugin.text.edits import whole_lines
from memo_plugin.text.shell import written_files


@pytest.mark.parametrize(
    ("start", "paths"),
    [
        ("cat > a.py <<'EOF'", ["a.py"]),
        ("cat <<EOF >> 'a b.py'", ["a b.py"]),
        ("mkdir -p src && cd src && cat >a.py << 'EOF'", ["src/a.py"]),
        ("cd src; tee -a /opt/a.py <<EOF >/dev/null", ["/opt/a.py"]),
        ("cat <<EOF > a.py && pytest", ["a.py"]),
        ("cat > $OUT/a.py <<EOF", []),
        ("cd ~/other && cat > a.py <<EOF", []),
        ("python - > a.py <<EOF", []),
        ("cat <<EOF 2> errors", []),
    ],
)
def test_a_heredoc_fills_a_file(start, paths):
    found = written_files(f"{start}\nrate = 1\nEOF\nls")
    assert found == [(path, "rate = 1\n") for path in paths]


@pytest.mark.parametrize(
    ("old", "new", "widened"),
    [
        ("n=3", "n=4", ("call(n=3)", "call(n=4)")),
        ("top\n", "", ("top\ncall(n=3)", "call(n=3)")),
        ("top\n", "up\n", ("top\n", "up\n")),
        ("nd", "nded", ("end", "ended")),
        ("absent", "x", ("absent", "x")),
    ],
)
def test_a_replacement_is_widened_to_its_lines(old, new, widened):
    assert whole_lines("top\ncall(n=3)\nend", old, new) == widened
