import pytest

from memo_plugin.text.markdown import Section, sections


def test_sections_have_their_line_level_title_and_paragraphs():
    text = "intro\n# One #\na\nb\n\n***\nc\n\nTwo\n---\nd\n```\n\n# code\n```"
    assert sections(text.split("\n")) == [
        Section(0, 0, "", ["intro"]),
        Section(1, 1, "One", ["a\nb", "c"]),
        Section(8, 2, "Two", ["d\n```\n\n# code\n```"]),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "    # indented code",
        "> # quoted",
        "#hashtag\n#",
        "two\nlines\n---",
        "- item\n---",
        "Thanks\n--\nBob",
        "- ```sh\n  # comment\n  ```",
        "1. step\n   ```\n# comment\n   ```",
        "```diff\n- ```\n# comment\n```",
        "a stray\r# carriage return",
        "<div>",
        "- " * 500 + "deep",
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_heading_and_hides_none(text):
    lines = [*text.split("\n"), "# Real"]
    assert sections(lines)[1:] == [Section(len(lines) - 1, 1, "Real", [])]
