"""The default ranker, which orders a corpus's groups by their passages.

Three passes narrow the field: a cheap score over all postings picks a pool of groups, the index's
signals score their passages, and the text's signals score the best of those.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

from memo_plugin.index.snapshot import LENGTH
from memo_plugin.rank import confidence, exchanges, first_pass, phrases, text_signals, weights
from memo_plugin.rank.corpus import TITLE, Corpus
from memo_plugin.rank.evidence import Layout
from memo_plugin.rank.query import Query, matching_groups
from memo_plugin.rank.reading import Reader, Reading
from memo_plugin.rank.scoring import Scored, scored

#: How many groups' passages get the index's signals. It is more than any ``limit``.
POOL = 64
#: Of so many groups at least the best passage is read.
DEPTH = 12
#: How many documents of a group are found for each quote.
_QUOTED_DOCS = 3
#: How many of the best passages are given what was said around them, and how many get all of it.
_ACCOMPANIED, _LEADING = 5, 2
#: How many distinct passages make a group's score, and how many of all are offered for a reply.
_SUMMED, _OFFERED = 5, 26
#: Two sessions that say the same are copies if one has this share of the other's length.
_COPY_LENGTH = 0.8


@dataclass
class Hit:
    """A group that matches the question, with the passages that show why."""

    group: int
    score: float
    #: Best first, and never empty.
    passages: list[Scored]
    #: Each signal's value, before its weight.
    signals: dict[str, float] = field(default_factory=dict)
    #: It repeats a better hit, as the runs of one nightly job do.
    is_copy: bool = False

    @property
    def doc(self) -> int:
        return self.passages[0].passage.doc

    @property
    def phrase(self) -> bool:
        return self.passages[0].phrase


#: The hits, best first, and how well the top of them bears out the question.
Found = tuple[list[Hit], float]


class Ranker:
    """Ranks one corpus for one query."""

    def __init__(self, corpus: Corpus, query: Query, disabled: Collection[str]) -> None:
        self.corpus, self.query, self.reader = corpus, query, Reader(corpus, query)
        self.passage_weights, self.weights = (
            {name: weight for name, weight in table.items() if name not in disabled}
            for table in (weights.PASSAGE, weights.SESSION)
        )
        self._quotes = phrases.Quotes(corpus, self.query.required)
        self._quotes.possible &= matching_groups(self.query, corpus)

    @property
    def cut_short(self) -> bool:
        """Whether the check for quoted phrases stopped before it had read all that it should."""
        return self._quotes.exhausted

    def groups(self, limit: int) -> Found:
        pool: list[int] = []
        if self.query.concepts:
            possible, dated = self._quotes.possible, "date" in self.weights
            pool = first_pass.candidates(self.corpus, self.query, possible, POOL, use_dates=dated)
        layout, passages = self.passages(pool, _QUOTED_DOCS, max(limit, DEPTH))
        by_group: dict[int, list[Scored]] = {}
        for one in passages:
            by_group.setdefault(one.group, []).append(one)
        # Of two groups that score the same, the more recent comes first.
        last = self.corpus.snapshot.last
        hits = sorted(
            map(self._hit, by_group.values()), key=lambda hit: (-hit.score, -last[hit.group])
        )
        self._mark_copies(hits)
        hits = sorted(hits, key=lambda hit: (hit.is_copy, self._is_off_topic(hit)))[:limit]
        return hits, self._finish(layout, hits)

    def documents(self, group: int, limit: int) -> Found:
        """One group's best documents, each as a hit."""
        possible = group < len(self._quotes.possible) and self._quotes.possible[group]
        _, passages = self.passages([group] if possible else [], limit, limit, group)
        hits: dict[int, Hit] = {}
        for one in self._in_order(passages):
            if one.phrase if self.query.required else one.reading.held or one.by_meaning:
                hits.setdefault(one.passage.doc, Hit(group, one.score, [one]))
        return list(hits.values())[:limit], confidence.support(self.reader, passages[:1], passages)

    def passages(
        self, groups: list[int], quoted: int, least: int, within: int | None = None
    ) -> tuple[Layout, list[Scored]]:
        """The best passages of the first groups that hold every quoted phrase, best first.

        Another ranker may add passages of other groups, unless it must stay ``within`` one.
        """
        if self.query.required:
            groups = self._quotes.confirm(groups, POOL, quoted)
        layout = Layout(self.corpus, groups[:POOL])
        if not (len(layout) and self.query.concepts):
            return layout, []
        docs = [doc for doc in sorted(self._quotes.docs) if layout.chosen[self._group_of(doc)]]
        return layout, scored(self.reader, layout, self.passage_weights, least, docs)

    def _group_of(self, doc: int) -> int:
        return int(self.corpus.snapshot.columns.group[doc])

    def _is_title(self, one: Scored) -> bool:
        return bool(self.corpus.snapshot.columns.kind[one.passage.doc] == TITLE)

    def _in_order(self, passages: list[Scored]) -> list[Scored]:
        """What was asked for word for word comes first. A title is shown for want of better."""

        def key(one: Scored) -> tuple[bool, bool]:
            stands = bool(self.query.required) or not one.signals["rewound"]
            is_wanted = one.phrase and stands and (self.query.required or one.signals["phrase"])
            return self._is_title(one), not is_wanted

        return sorted(passages, key=key)

    def _hit(self, passages: list[Scored]) -> Hit:
        group, best = passages[0].group, passages[0].score
        signals = {
            name: max([one.signals[name] for one in passages])
            for name in (weights.SESSION | self.weights).keys() & passages[0].signals.keys()
        }
        # The chances of its passages add up, but saying a thing again adds nothing.
        chances = [math.exp(one.score - best) for one in _distinct(passages, _SUMMED)]
        signals["passages"] = best + math.log(sum(chances))
        signals["files"] = text_signals.files(self.reader, self.corpus.edited(group))
        score = sum([weight * signals.get(name, 0) for name, weight in self.weights.items()])
        first, *others = self._in_order(passages)
        return Hit(group, score, [first, *(o for o in others if not self._is_title(o))], signals)

    def _is_off_topic(self, hit: Hit) -> bool:
        """Whether it has only the words that frame the question, such as "choose"."""
        held = {at for one in hit.passages for at in one.reading.held}
        concepts = [self.query.concepts[at] for at in held]
        return bool(held) and all(one.fragment or confidence.is_framing(one) for one in concepts)

    def _mark_copies(self, hits: list[Hit]) -> None:
        lengths = self.corpus.snapshot.totals[LENGTH, [hit.group for hit in hits]].tolist()
        distinct: list[tuple[int, Reading]] = []
        for hit, length in zip(hits, lengths, strict=True):
            reading = hit.passages[0].reading
            for theirs, other in distinct:
                if length >= _COPY_LENGTH * theirs and theirs >= _COPY_LENGTH * length:
                    hit.is_copy |= reading.resembles(other)
            distinct += [] if hit.is_copy else [(length, reading)]

    def _finish(self, layout: Layout, hits: list[Hit]) -> float:
        """Mark what is worth showing, give the best their companions, and return the support."""
        if not hits:
            return 0.0
        leader, *others = (one for hit in hits for one in hit.passages)
        # A question that has none of the words only follows the topic, and answers nothing.
        asks = self.corpus.snapshot.columns.asks
        others = [
            o for o in others if o.reading.held or not (o.signals["prompt"] and asks[o.passage.doc])
        ]
        passages = _distinct([leader, *sorted(others, key=lambda one: -one.score)], _OFFERED)
        by_group = {hit.group: hit.passages for hit in hits}
        said: list[Reading] = []
        brought: list[Reading] = []
        for place, one in enumerate(passages[:_ACCOMPANIED]):
            said.append(one.reading)
            own = by_group[one.group]
            for span in exchanges.companions(
                self.corpus, layout, one, own, leading=place < _LEADING
            ):
                if not (read := Reading(self.reader, span, ())).repeats(said):
                    one.companions.append(span)
                    said.append(read)
                    brought.append(read)
        for one in passages:  # what came as a companion is not said again
            one.fresh = one is leader or not one.reading.repeats(brought)
        first = [one for one in passages if one.group == leader.group]
        behind = {hit.group for hit in hits[1:] if hit.is_copy or self._is_off_topic(hit)}
        rivals = [one for one in passages if one.group not in behind]
        return confidence.support(self.reader, first, rivals)


def _distinct(passages: list[Scored], most: int) -> list[Scored]:
    """The first that restate none before them."""
    said: dict[Reading, Scored] = {}
    for one in passages:
        if len(said) < most and not one.reading.repeats(said):
            said[one.reading] = one
    return list(said.values())
