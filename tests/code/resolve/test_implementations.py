"""What implements a method or a type, and the uses that only a run could settle."""

import pytest

from tests.code.projects import paths, symbols

STORES = {
    "python": {
        "base.py": "class Store:\n    def save(self, x): ...\n",
        "again.py": "from base import Store as Keeper\n",
        "disk.py": "from again import Keeper\nclass Middle(Keeper): ...\n"
        "class Disk(Middle):\n    def save(self, x): ...\n",
        "other.py": "class Other:\n    def save(self, x): ...\n    def more(self): ...\n",
        "use.py": "from base import Store\ndef keep(store: Store):\n    store.save(1)\n",
    },
    "typescript": {
        "base.ts": "export interface Store { save(x: number): void; size(): number }\n",
        "disk.ts": 'import { Store } from "./base"\n'
        "export class Disk implements Store { save(x: number) {} size() { return 1 } }\n",
        "other.ts": "export class Other { save(x: number) {} }\n",
        "use.ts": 'import { Store } from "./base"\nfunction keep(s: Store) { s.save(1) }\n',
    },
    "go": {
        "go.mod": "module example.test/m\n",
        "base/base.go": "package base\ntype Store interface {\n"
        "  Save(key string, f func(a, b int)) (int, error)\n  Close()\n}\n",
        "disk/disk.go": "package disk\ntype closer struct{}\nfunc (closer) Close() {}\n"
        "type Disk struct{ closer }\n"
        "func (d *Disk) Save(k string, g func(int, int)) (n int, err error) { return }\n",
        "other/other.go": "package other\ntype Other struct{}\n"
        "func (Other) Save(k string, g func(int, int)) (int, error) { return 0, nil }\n"
        "type Odd struct{}\nfunc (Odd) Close() {}\n"
        "func (Odd) Save(k string) error { return nil }\n",
        "use.go": 'package m\nimport "example.test/m/base"\n'
        'func keep(s base.Store) { s.Save("", nil) }\n',
    },
    "rust": {
        "src/lib.rs": "mod base;\nmod disk;\n"
        "fn keep(s: &dyn base::Store) { s.save(1); }\nstruct Other;\n"
        "impl Other { fn save(&self, x: u8) {} }\n",
        "src/base.rs": "pub trait Store { fn save(&self, x: u8); }\n",
        "src/disk.rs": "use crate::base::Store;\npub struct Disk;\n"
        "impl Store for Disk { fn save(&self, x: u8) {} }\n",
    },
    "java": {
        "k/Store.java": "package k;\npublic interface Store { void save(int x); }\n",
        "k/Disk.java": "package k;\nclass Disk implements Store { public void save(int x) {} }\n",
        "k/Other.java": "package k;\nclass Other { void save(int x) {} }\n",
        "k/Use.java": "package k;\nclass Use { void keep(Store s) { s.save(1); } }\n",
    },
}


def related(reply):
    return [(one["symbol"], one["relation"], one.get("reason")) for one in reply["implementations"]]


def doubts(reply):
    return [(one["symbol"], one["reason"]) for one in reply["possible"] if one["symbol"]]


@pytest.mark.parametrize("language", STORES)
def test_a_method_lists_its_implementations_and_they_list_it(project, language):
    save = "Save" if language == "go" else "save"
    project.write(STORES[language])
    assert related(project.impact(f"Store.{save}")) == [(f"Disk.{save}", "implementation", None)]
    assert "Disk" in symbols(project.impact("Store")["implementations"])
    assert "Other" not in symbols(project.impact("Store")["implementations"])
    disk = project.impact(f"Disk.{save}")
    assert related(disk) == [(f"Store.{save}", "base", None)]
    assert [(name.split(".")[-1], why) for name, why in doubts(disk)] == [
        ("keep", "dynamic dispatch")
    ]


def test_implementations_raise_the_risk(project):
    heirs = "".join(f"class H{n}(Base):\n    def step(self): ...\n" for n in range(11))
    reply = project.write({"a.py": f"class Base:\n    def step(self): ...\n{heirs}"}).impact(
        "Base.step"
    )
    assert (reply["callers"], reply["counts"]["implementations"]) == ([], 11)
    assert reply["risk"] == "high"


def test_a_protocol_is_implemented_by_having_its_methods(project):
    source = """
    from typing import Protocol
    class Sized(Protocol):
        def size(self): ...
        def grow(self): ...
    class Box:
        def size(self): ...
        def grow(self): ...
    class Half:
        def size(self): ...
    """
    project.write({"a.py": source})
    assert related(project.impact("Sized.size")) == [("Box.size", "implementation", "same methods")]
    assert related(project.impact("Box.grow")) == [("Sized.grow", "base", "same methods")]


def test_in_go_a_struct_that_embeds_another_overrides_nothing(project):
    source = (
        "package m\ntype A struct{}\nfunc (A) Run() {}\ntype B struct{ A }\nfunc (B) Run() {}\n"
    )
    project.write({"a.go": source})
    assert related(project.impact("A.Run")) == related(project.impact("B.Run")) == []


BASE = """
class Base:
    def run(self):
        return self.step()
    def step(self): ...
class Mixin:
    def step(self): ...
"""


@pytest.mark.parametrize(
    ("more", "mixed"),
    [
        ("", True),
        ("Mixin()\nmade = type('Made', (Mixin, Base), {})\n", True),
        ("class Both(Mixin, Base): ...\nBoth()\n", True),
        ("Mixin().step()\n", False),
    ],
)
def test_a_call_on_self_may_reach_a_mixin(project, more, mixed):
    reply = project.write({"a.py": BASE + more}).impact("Mixin.step")
    assert doubts(reply) == ([("Base.run", "mixin")] if mixed else [])


def test_a_mixin_implements_the_method_of_the_base_that_it_is_combined_with(project):
    project.write({"a.py": BASE + "class Both(Mixin, Base): ...\n"})
    assert symbols(project.impact("Base.step")["implementations"]) == ["Mixin.step"]


def test_super_may_lead_to_a_sibling(project):
    source = """
    class Base:
        def step(self): ...
    class Left(Base):
        def step(self): super().step()
    class Right(Base):
        def step(self): ...
    class Apart(Base):
        def step(self): ...
    class Both(Left, Right): ...
    """
    project.write({"a.py": source})
    assert doubts(project.impact("Right.step")) == [("Left.step", "mixin")]
    assert doubts(project.impact("Apart.step")) == []


def test_a_declared_type_does_not_rule_out_a_duck(project):
    source = """
    class Store:
        def save(self): ...
        def load(self): ...
    class Fake:
        def save(self): ...
    class Shop:
        def __init__(self, store: Store):
            self.store = store
        def close(self):
            self.store.save()
    def keep(store: Store):
        store.save()
    def own():
        store = Store()
        store.save()
    Shop(Fake())
    """
    reply = project.write({"a.py": source}).impact("Fake.save")
    assert doubts(reply) == [("Shop.close", "duck typing"), ("keep", "duck typing")]


def test_a_field_is_used_through_its_generated_accessors(project):
    pot = "package k;\n@Data class Pot { private int rimWidth; private int depth;\n"
    pot += "  int getDepth() { return depth; } }\n"
    lid = "package k;\nclass Lid {\n int fit(Pot pot) { return pot.getRimWidth(); }\n"
    lid += " void cut(Pot pot) { pot.setRimWidth(pot.getDepth()); }\n}\n"
    project.write({"k/Pot.java": pot, "k/Lid.java": lid})
    assert doubts(project.impact("Pot.rimWidth")) == [
        ("Lid.fit", "generated accessor"),
        ("Lid.cut", "generated accessor"),
    ]
    assert doubts(project.impact("Pot.depth")) == []


def test_aliases_are_followed_in_files_without_a_grammar(project):
    project.write(
        {
            "tax.js": "export default function rate() {}\nexport { rate }\n",
            "index.js": "export { rate as duty } from './tax'\n",
            "a.astro": "import { rate as levy } from './tax'\n\nlevy()\n",
            "b.astro": "import { duty } from '@shop'\n\nduty()\n",
            "c.astro": "import toll from './tax'\n\ntoll()\n",
            "d.astro": "levy() + toll()\n",
        }
    )
    used = [one["path"] for one in project.impact("rate")["possible"] if one["line"] == 3]
    assert used == ["a.astro", "b.astro", "c.astro"]
    assert "d.astro" not in paths(project.impact("rate")["possible"])
