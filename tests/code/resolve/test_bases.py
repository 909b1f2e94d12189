"""Each file gives a type the base ``Base``, in one of the ways that its language has."""

import pytest

from memo_plugin.code.extract import extract
from memo_plugin.code.languages.builtin import memo_languages
from memo_plugin.code.resolve.meanings import NOTHING, File
from memo_plugin.code.resolve.names import Names
from memo_plugin.code.resolve.project import Project


class OneFile:
    """As much of a tree as resolving one file needs."""

    def __init__(self, path):
        self.paths = [path]

    def defining(self, name):
        return self.paths

    mentioning = defining


def parsed(path, text):
    language = next(one for one in memo_languages() if path.endswith(one.suffixes))
    source = text.encode()
    file = File(path, language, extract(language, source), lambda _: source)
    return file, Names(Project(OneFile(path), file))


@pytest.mark.parametrize(
    ("path", "text", "subtype"),
    [
        ("a.rs", "trait Base {}\nstruct Sub<T>(T);\nimpl<T> Base for Sub<T> {}", "Sub"),
        ("a.rs", "trait Base {}\ntrait Sub: Send + Base {}", "Sub"),
        ("a.go", "package a\ntype Base interface{}\ntype Sub interface{ Base }\n", "Sub"),
        ("a.go", "package a\ntype Base struct{}\ntype Sub struct{ *Base }\n", "Sub"),
        ("A.java", "interface Base {}\nrecord Sub() implements Base {}", "Sub"),
        ("A.java", "interface Base {}\nenum Sub implements Base {}", "Sub"),
        ("A.java", "interface Base {}\nclass A { Object a = new Base() {}; }", "<anonymous>"),
        ("a.kt", "interface Base\nval a = object : Base {\n}\n", "<anonymous>"),
        ("a.kt", "open class Base\nobject Sub : Base()\n", "Sub"),
        ("a.cs", "interface Base {}\npartial class Sub {}\npartial class Sub : Base {}", "Sub"),
        ("a.swift", "protocol Base {}\nstruct Sub {}\nextension Sub: Base {}\n", "Sub"),
        ("a.rb", "module Base; end\nclass Sub; end\nclass Sub\n  prepend Base\nend\n", "Sub"),
        ("a.rb", "module Base; end\nclass Sub; end\nSub.include Base\n", "Sub"),
        ("a.php", "<?php trait Base {}\nclass Sub { use Base; }", "Sub"),
        ("a.php", "<?php class Base {}\n$a = new class extends Base {};", "<anonymous>"),
    ],
)
def test_a_base_and_its_subtype_lead_to_each_other(path, text, subtype):
    file, names = parsed(path, text)
    (found,) = names.subtype_at(file, text.rindex("Base"))
    assert file.facts.definitions[found.index].name == subtype
    assert file.symbol(0) in names.bases(found)
    assert names.subtype_at(file, text.index("Base")) == NOTHING


def test_nothing_inherits_from_a_generic_argument():
    text = "class Item {}\nclass Sub extends Base<Item> {}"
    file, names = parsed("A.java", text)
    assert names.subtype_at(file, text.rindex("Item")) == NOTHING
