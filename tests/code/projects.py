"""A project to ask about, and the files of a small shop."""

from textwrap import dedent

from tests.helpers import git

TAX = '''\
def rate(country):
    """The share that the state takes."""
    return 0.2 if country == "uk" else 0.1


def other():
    return 1
'''
CART = """\
from shop.tax import rate


class Cart:
    def total(self):
        return rate("uk")

    def empty(self):
        return True


def checkout():
    return Cart().total()
"""


class Project:
    def __init__(self, root, memo):
        self.root, self.memo = root, memo

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(dedent(text), "utf-8")
        return self

    def commit(self):
        git(self.root, "add", ".")
        git(self.root, "commit", "-qm", "work")
        return self

    def call(self, tool, session_id=None, cwd=None, **arguments):
        return self.memo.call(tool, arguments, cwd=cwd or self.root, session_id=session_id)

    def impact(self, symbol=None, **arguments):
        return self.call("memo_impact", symbol=symbol, **arguments)

    def note(self, about, text="Rates are fixed by law", **arguments):
        return self.call("memo_remember", text=text, about=about, **arguments)["note"]


def paths(places):
    return sorted(place["path"] for place in places)


def symbols(places):
    return [place["symbol"] for place in places]
