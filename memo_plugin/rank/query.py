"""A question as the concepts to look for. No character is syntax, except a pair of quotes."""

import math
import re
from dataclasses import dataclass

from memo_plugin.rank.corpus import Corpus
from memo_plugin.text import terms

#: A pasted stack trace is searched by its rarest terms.
MAX_CONCEPTS = 64
_MAX_TERMS, _MAX_QUOTES = 600, 20
_QUOTED = re.compile(r'"([^"\n]+)"|“([^”\n]+)”|「([^」\n]+)」')


@dataclass
class Concept:
    token: terms.Token
    term: str
    weight: float


@dataclass
class Query:
    concepts: list[Concept]
    #: The whole question as a phrase, and the phrases that quotes require.
    wording: list[str]
    required: list[list[str]]


def idf(frequency: int, size: int) -> float:
    """Lucene's form, which stays positive for a term that every session holds."""
    return math.log(1 + (size - frequency + 0.5) / (frequency + 0.5))


def parse(text: str, corpus: Corpus) -> Query:
    distinct: dict[str, terms.Token] = {}
    for token in terms.tokens(text):
        distinct.setdefault(token.term, token)
    content = [token for token in distinct.values() if token.term not in terms.STOPS]
    concepts: list[Concept] = []
    for token in (content or list(distinct.values()))[:_MAX_TERMS]:
        frequency = corpus.postings(token.term).frequency
        concepts.append(Concept(token, token.term, idf(frequency, corpus.size)))
        if len(concepts) > MAX_CONCEPTS:
            _drop_least(concepts, corpus)
    # In pasted output, which has several lines, quotes are the program's and not the asker's.
    quotes = [] if "\n" in text.strip() else _QUOTED.findall(text)[:_MAX_QUOTES]
    phrases = (terms.wording("".join(quoted)) for quoted in quotes)
    return Query(concepts, terms.wording(text), [phrase for phrase in phrases if phrase])


def _drop_least(concepts: list[Concept], corpus: Corpus) -> None:
    def worth(concept: Concept) -> float:
        return concept.weight if corpus.postings(concept.term).frequency else 0

    least = min(reversed(concepts), key=worth)
    concepts.remove(least)
    corpus.release(least.term)
