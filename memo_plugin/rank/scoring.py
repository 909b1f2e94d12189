"""Scores the passages of some groups: all by the index's signals, and the best by their text."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, count, pairwise, repeat
from operator import mul

import numpy as np

from memo_plugin.rank import phrases
from memo_plugin.rank.evidence import Candidates, Evidence, Layout
from memo_plugin.rank.query import has_loose_words
from memo_plugin.rank.reading import Passage, Reader, Reading
from memo_plugin.rank.signals import FROM_INDEX
from memo_plugin.rank.text_signals import from_text

#: How many passages get the index's signals, and how many of those are read.
_CANDIDATES, READ = 256, 40


@dataclass(eq=False)
class Scored:
    """A passage that was read."""

    passage: Passage
    group: int
    reading: Reading
    #: Each signal's value, before its weight.
    signals: dict[str, float]
    score: float = 0.0
    #: It holds the question, or a quote in it, word for word.
    phrase: bool = False
    #: It shares no word with the question, and only its vector nominated it.
    by_meaning: bool = False
    #: It is among the best, and restates none that is better.
    fresh: bool = False
    #: What must be shown with it: what it replies to, and what the person answered.
    companions: list[Passage] = field(default_factory=list)

    def weigh(self, weights: Mapping[str, float]) -> None:
        self.score = sum(map(mul, map(weights.get, self.signals, repeat(0)), self.signals.values()))


def scored(
    reader: Reader,
    layout: Layout,
    weights: Mapping[str, float],
    least: int,
    quoted: Sequence[int] = (),
    nominated: Collection[int] = (),
) -> list[Scored]:
    """The best passages, best first, among them that of each of the ``least`` best groups.

    ``quoted`` are the documents that hold one of the query's quotes. The passages whose numbers
    are ``nominated`` are read whatever words they have.
    """
    corpus, query = reader.corpus, reader.query
    quotes = dict(_holding_quote(reader, doc) for doc in quoted)
    evidence = Evidence(corpus, query, layout)
    wanted = {*quotes, *nominated}
    found = Candidates(evidence, evidence.promising(max(_CANDIDATES, 4 * least), wanted))
    if not len(found):
        return []
    table = np.column_stack([signal(found) for signal in FROM_INDEX.values()])
    scores = (table * [weights.get(name, 0) for name in FROM_INDEX]).sum(axis=1)
    numbers = layout.passages[found.rows]
    # A quote within a longer question narrows the sessions, but the answer need not repeat it.
    is_phrase = len(query.wording) > 1 and not (query.required and has_loose_words(query.text))
    read = []
    worth = _worth_reading(found, scores.tolist(), least)
    worth += np.isin(numbers, list(wanted)).nonzero()[0].tolist() if wanted else []
    worth = list(dict.fromkeys(worth))
    rows = zip(
        worth, evidence.counts[found.rows[worth]].tolist(), table[worth].tolist(), strict=True
    )
    for at, counts, values in rows:
        number = numbers.item(at)
        passage = quotes.get(number) or Passage.numbered(corpus, number)
        reading = Reading(reader, passage, list(compress(count(), counts)))
        signals = dict(zip(FROM_INDEX, values, strict=True))
        signals |= from_text(reading)
        phrase = number in quotes if query.required else reading.holds_question
        signals["phrase"] = float(phrase and is_phrase)
        read.append(Scored(passage, found.groups.item(at), reading, signals, phrase=phrase))
        read[-1].by_meaning = number in nominated and not signals["coverage"]
    topics: dict[int, float] = {}
    for one in read:
        topics[one.group] = max(topics.get(one.group, 0), one.signals["sentence"])
    for one in read:
        # A session in which one sentence says it all is about it, so its other passages gain too.
        one.signals["topic"] = topics[one.group]
        one.weigh(weights)
    return sorted(read, key=lambda one: -one.score)


def _worth_reading(found: Candidates, scores: list[float], least: int) -> list[int]:
    groups, docs = found.groups.tolist(), found.docs.tolist()
    # Within a single group, it is its documents that are listed.
    owners = groups if len(found.starts) > 1 else docs
    times = found.evidence.corpus.snapshot.columns.time[found.docs]
    order = np.lexsort((-times, np.negative(scores))).tolist()
    seen, levels, chosen = set[int](), set[float](), list[int]()
    for place, at in enumerate(order):
        # Copies of one session score alike, and count as one so that they crowd no other out.
        leads = owners[at] not in seen and len(levels) < least and len(seen) < least + READ * 2
        if leads:
            levels.add(round(scores[at], 3))
        if leads or place < READ:
            chosen.append(at)
            seen.add(owners[at])
    return chosen


def _holding_quote(reader: Reader, doc: int) -> tuple[int, Passage]:
    """The passage of a document that holds a quote, with the next if the quote runs on."""
    own = Passage.all_of(reader.corpus, doc)
    pairs = ((at, own[at]._replace(end=own[then].end)) for at, then in pairwise(own))
    for number, passage in (*own.items(), *pairs):
        text = passage.text(reader.corpus)
        if any(phrases.holds(text, phrase) for phrase in reader.query.required):
            return number, passage
    return next(iter(own.items()))
