import random

import pytest

from memo_plugin.web import markup

FRAGILE = [
    "see __init__.py and _private_",
    "rm build/*.o src/*.o",
    "rm *.o src/*.o",
    r"C:\Users\me\.config",
    "[ERROR]: refused",
    "2*3*4 and 2**3**4",
    "handlers[name](event)",
    "write &amp; for <b> in <std::vec>",
    "| a | b |\n|---|---|\n| `x|y` | surplus |",
    "> " * 30 + "deep",
]


def text_of(nodes):
    return "".join(node if isinstance(node, str) else text_of(node[2:]) for node in nodes)


@pytest.mark.parametrize("text", FRAGILE)
def test_neither_a_person_nor_an_agent_loses_text(text):
    assert text_of(markup.typed(text, "init")) == text
    assert text_of(markup.snippet(text, "user", "init")) == text
    assert text_of(markup.markdown(text, "init")) == text


def test_any_typed_text_is_kept_to_the_character():
    pieces = ["```", "```py\n", "\n```\n", "`", "\n", "\r\n", "\t", " ", "def x", "**", "é", "\\"]
    choose = random.Random(1).choices
    for _ in range(300):
        text = "".join(choose(pieces, k=12))
        assert text_of(markup.typed(text, "def")) == text


def test_an_agents_markdown_is_still_set():
    heading, items = markup.markdown("## Plan\n\n1. **Bold:** *so*\n5. [docs](https://a.example)")
    assert heading == ["h3", {}, "Plan"]
    assert [(item[1]["value"], text_of([item])) for item in items[2:]] == [
        ("1", "Bold: so"),
        ("5", "docs"),
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("2. **`encode` error…", "2. encode error…"),
        ("…`config.go`** - has two", "…config.go - has two"),
        ("Pass `**kwargs`, or match `src/**`", "Pass **kwargs, or match src/**"),
    ],
)
def test_a_snippet_drops_the_stars_around_code_and_keeps_those_inside(text, shown):
    assert text_of(markup.snippet(text, "assistant", "")) == shown


def test_a_passage_keeps_its_headings_items_rows_and_code():
    text = "x = a ** b\n```\n## Plan\n- **One** step\n| a | `x|y` |\n```py\n# no heading"
    nodes = markup.passage(text, "assistant", "", fenced=True)
    assert [(node[1].get("class", node[0]), text_of([node])) for node in nodes] == [
        ("pre", "x = a ** b"),
        ("title", "Plan"),
        ("item", "One step"),
        ("table", " a  x|y "),
        ("pre", "# no heading"),
    ]
    assert text_of(markup.passage(text, "user", "")) == text
