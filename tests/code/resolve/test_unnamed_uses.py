"""Uses that do not write the name of what they use."""

import pytest

from tests.code.marked import differences

PROJECTS = {
    "python": {
        "a.py": """
class Cart:
    def __init__(self): ...
    @classmethod
    def blank(cls):
        return cls()  # calls Cart.__init__
class Big(Cart): ...
class Own(Cart):
    def __init__(self): ...
Big()  # calls Cart.__init__
Own()
""",
    },
    "javascript": {
        "a.js": """
class Cart { constructor() {} }
class Big extends Cart {
  constructor() { super() } // calls Cart.constructor
}
class Huge extends Big {
  constructor() { super() } // calls Big.constructor
}
""",
    },
    "ruby": {
        "a.rb": """
class Cart
  def initialize; end
  def total; end
  def self.blank
    new # calls Cart.initialize
  end
end
class Big < Cart
  def total
    super + 1 # calls Cart.total
  end
end
""",
    },
    "php": {
        "a.php": """<?php
class Cart {
    public function __construct() {}
    public static function blank() { return new static(); } // calls Cart.__construct
}
""",
    },
    "csharp": {
        "Audit.cs": "class AuditAttribute : System.Attribute {}",
        "Shop.cs": "[Audit] // maybe AuditAttribute\nclass Shop {}",
    },
    "kotlin": {
        "Pot.java": "package k;\npublic class Pot { public int getSize() { return 1; } }",
        "Lid.kt": "package k\nclass Lid(val width: Int)\n"
        "fun fit(pot: Pot) = pot.size // maybe Pot.getSize\n",
        "Use.java": "package k;\n"
        "class Use { int f(Lid lid) { return lid.getWidth(); } } // maybe Lid.width\n",
    },
}


@pytest.mark.parametrize("language", PROJECTS)
def test_the_marked_lines_are_exactly_the_users(memo, tmp_path, language):
    assert differences(memo, tmp_path / "project", PROJECTS[language]) == []


def test_a_file_is_used_by_its_namespace_without_an_import(project):
    tax = "namespace Shop;\nclass Tax { public static int Rate() => 1; }\n"
    cart = "namespace Shop;\nclass Cart { int Total() => Tax.Rate(); }\n"
    reply = project.write({"Tax.cs": tax, "Cart.cs": cart}).impact(path="Tax.cs")
    assert [one["path"] for one in reply["callers"]] == ["Cart.cs"]


def test_the_parts_of_a_class_are_one_symbol(project):
    part = "namespace Shop;\npartial class Cart {}\n"
    assert "ambiguous" not in project.write({"A.cs": part, "B.cs": part}).impact("Cart")


def test_a_symbol_may_be_named_default(project):
    reply = project.write({"a.py": "def default(): ...\ndefault()\n"}).impact("default")
    assert [one["line"] for one in reply["callers"]] == [2]
