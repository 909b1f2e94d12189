import pytest

from bench.impact.oracles import causes
from tests.code.marked import differences, write

TOKENS = """class Word:
    def fold(self): ...
class Space:
    def fold(self): ...
def get_word(text):
    word = Word()
    return word, Space()
def get_first(text):
    return get_word(text)
"""
PROJECTS = {
    "unpacked tuples": {
        "a.py": TOKENS
        + """def run():
    word, space = get_first("")
    word.fold()  # calls Word.fold
    space.fold()  # maybe Word.fold
    *rest, last = get_word("")
    last.fold()  # maybe Word.fold
"""
    },
    "relayed arguments": {
        "a.py": TOKENS
        + """def same(label, value):
    return value
class Check:
    def parsed(self, parse, text):
        token, rest = parse(text)
        return token
    def run(self, others):
        self.parsed(get_word, "").fold()  # calls Word.fold
        same(1, value=Word()).fold()  # calls Word.fold
        same(Word(), Space()).fold()  # maybe Word.fold
        same(*others, Word()).fold()  # maybe Word.fold
"""
    },
    "an attribute that a subclass supplies": {
        "a.py": TOKENS
        + """class Checks:
    def run(self):
        self.kind().fold()  # calls Word.fold
class WordChecks(Checks):
    kind = Word
"""
    },
    "an index that its own files import": {
        "index.ts": 'export * from "./a"\nexport * from "./b"\nexport * from "./c"\n',
        "a.ts": "export function die() {}\n",
        "b.ts": 'import {die} from "./index"\ndie() // calls die\n',
        "c.ts": 'import {die} from "./index"\ndie() // calls die\n',
    },
    "a Go parameter named as a type": {
        "a.go": """package a
type table struct{}
func find(table string) *table { // calls table
	print(table)
	return nil
}
func first[table any](all []table) {}
"""
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_uses(memo, tmp_path, name):
    assert differences(memo, tmp_path / "project", PROJECTS[name]) == []


def test_go_implementations_have_the_same_types(memo, tmp_path):
    source = """package a
type Row struct{}
type Line = Row
type Store interface{ Put(key []byte, a, b *Row) error }
type Same struct{}
func (Same) Put([]uint8, *Row, *Row) (err error) { return }
type Aliased struct{}
func (Aliased) Put(key []byte, a, b *Line) error { return nil }
type Other struct{}
func (Other) Put(key string, a, b *Row) error { return nil }
type Variadic struct{}
func (Variadic) Put(key []byte, a *Row, b ...*Row) error { return nil }
"""
    write(tmp_path / "project", {"a.go": source})
    reply = memo.call("memo_impact", {"symbol": "Store"}, cwd=tmp_path / "project")
    found = {one["line"]: one.get("reason") for one in reply["implementations"]}
    assert found == {5: None, 7: "same methods"}


def test_the_benchmark_knows_a_class_body_from_a_use(tmp_path):
    (tmp_path / "a.py").write_text("import b\nclass Path:\n    kind = b.Path\nPath()\n")
    assert causes.explain(tmp_path, "a.py::Path", ("a.py", 3)) == causes.BODY
    assert causes.explain(tmp_path, "a.py::Path", ("a.py", 4)) is None
