"""The impact benchmark's Go oracle, on a made-up module."""

import argparse
import shutil

import pytest

from bench.impact import command, coverage
from bench.impact.oracles import go
from bench.impact.scoring import Answer

SHAPES = """\
package shapes
type Shape interface{ Area() int }
type Solid interface{ Shape; Volume() int }
type Square struct{}
func (*Square) Area() int { return 1 }
type Tile struct{ Square }
type Field struct{}
func (Field) Area() string { return "" }
func Measure(s Shape) int { return s.Area() }
"""
SUITE = """\
package shapes_test
import other "example.test/shapes"
var tile other.Tile
var _ = tile.Area()
var _ = other.Field{}.Area()
"""
FILE, TESTS = "shapes.go", "shapes_test.go"
SHAPE, AREA, SQUARE_AREA = (f"{FILE}::{name}" for name in ("Shape", "Shape.Area", "Square.Area"))


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    if not shutil.which("go"):
        pytest.skip("`go` is not on PATH")
    root = tmp_path_factory.mktemp("shapes").resolve()
    (root / FILE).write_text(SHAPES)
    (root / TESTS).write_text(SUITE)
    return go.oracle(root, "example.test/shapes", tmp_path_factory.mktemp("cache"))


def test_a_promoted_method_is_used_and_its_namesake_is_not(oracle):
    assert oracle.uses[SQUARE_AREA] == {(TESTS, 4)}
    assert oracle.judge(SQUARE_AREA, (TESTS, 5)) == "differs"


def test_implementers_need_the_signature_and_may_embed_it(oracle):
    assert oracle.implementers[SHAPE] == ({(FILE, 4), (FILE, 6)}, {(FILE, 3)})
    assert oracle.implementers[AREA] == ({(FILE, 5)}, set())
    assert oracle.dispatched == {SQUARE_AREA: {(FILE, 9)}}


def test_implementations_are_scored_both_ways(oracle):
    answers = dict.fromkeys(coverage.symbols(oracle), Answer(set()))
    answers[SHAPE] = Answer(set(), implementations={(FILE, 3), (FILE, 4), (FILE, 7)})
    scores = coverage.score(oracle, answers)
    assert scores["implementations_listed"] == [1, 3]
    assert scores["implementations_agreed"] == [2, 3]
    assert scores["dispatch_listed"] == [0, 1]


def test_without_go_its_packages_are_skipped_with_the_reason(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    parser = argparse.ArgumentParser()
    command.declare(parser)
    command.run(parser.parse_args([str(tmp_path), "--only", "text/template"]))
    assert "Skipped. `go` is not on PATH" in capsys.readouterr().out
