"""Errors and warnings as the page says them.

The tools word theirs for an agent, which passes arguments, or for a terminal, which takes flags. A
person on the page has neither. Whole commands, such as ``memo doctor --repair``, stay.
"""

import re

#: What the page calls the arguments that a person fills in.
_FIELDS = {
    "query": "the search",
    "since": "the date to search since",
    "until": "the date to search until",
    "text": "the note's text",
    "about": "About",
    "tags": "Tags",
    "expires": "the expiry",
    "symbol": "the symbol",
    "diff": "a comparison",
    "line": "a line",
}
_ALL_PROJECTS = "Choose All projects in the menu"
#: Tried in this order. Each is tied to the start or the end of a message, or to several of its
#: words, so that what a message quotes of a person's own text stays as it is.
_REWORDINGS = [
    (r"^memo_impact needs .*", "Name a symbol, a file or the changes to look at."),
    (r"^memo_impact takes .*", "Ask about one thing at a time: a symbol, a line or a change."),
    (r"^memo_(read|forget) (needs|takes) .*", "This link names no one thing. Search for it."),
    (r"^memo_\w+: ", ""),
    (r"^(`\w+`|\w+Id|replaces|links): ", ""),
    (r"Take the id from (a )?memo_search( hit)?\.$", "It may have been forgotten or erased."),
    (r'memo_search with kind "documents" lists', "The Documents tab lists"),
    (r'(Add --all|Pass scope: "all") to (?=see them|reach it)', f"{_ALL_PROJECTS} to "),
    (r"`memo search` and `memo notes` show ids\.$", "It may have been erased."),
    (r"`memo projects` (?=shows from where|lists what is)", "the Projects tab "),
    (r"If one has moved, run `memo projects` or", "If one has moved, see the Projects tab or run"),
    (r"(?<=\. )the Projects tab", "The Projects tab"),
    (r"Narrow the search, or use memo_read", "Narrow the search, or open a hit"),
    (r"(?<=back: )(memo forget --undo \S+)$", r"`\1`"),
    (r", or epoch milliseconds, not ", ", not "),
    (r"^`since` is after `until`", "The first date is after the last"),
    (r'^kind "code" needs a `query`', "A search of the code needs something to look for"),
    (r'^the settings forbid "all"', "The settings forbid looking at all projects"),
    (r"`line` needs (one|the `path` of a file)\.$", "A line needs its file."),
    (r"([Pp]ass) `symbol`(?=( instead)?\.$)", r"\1 a symbol"),
    (r"Pass each as `path` alone$", "Open each to see who uses it"),
    (r"with its `path`\.$", "with its file."),
    (r"has no `part` ", "has no part "),
    (r"`history` (?=may lack|covers the)", "the history "),
    (r"Take `seq` from a hit\.$", "Take its number from the message's link."),
    (r"(?<=\. )Pass (?=[^.']*(\.\.[^']*)?\.$)", "Give "),
    (r", or pass (?=a symbol\.$)", ", or give "),
]
_ARGUMENT = re.compile(r"^`(\w+)`(?= )")
#: A sentence may also begin with a file's name, whose case matters.
_OPENING = re.compile(r"^(the|there|this|no|a|several|git)(?= )")


def reworded(message: str) -> str:
    for pattern, replacement in _REWORDINGS:
        message = re.sub(pattern, replacement, message)
    message = _ARGUMENT.sub(lambda found: _FIELDS.get(found[1], f"the {found[1]}"), message)
    return _OPENING.sub(lambda found: found[1].capitalize(), message)
