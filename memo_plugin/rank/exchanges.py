"""What must be shown with a passage: what it replies to, and what was then said against it."""

from collections.abc import Iterator
from itertools import islice, takewhile

from memo_plugin.model import MessageKind
from memo_plugin.rank.corpus import USER, Corpus
from memo_plugin.rank.evidence import Layout
from memo_plugin.rank.reading import Passage
from memo_plugin.rank.scoring import Scored
from memo_plugin.text import intents, passages

#: A prompt of so few terms, such as "B, but keep the cache", means little by itself.
_SHORT_TERMS = 10
#: How much of the end of the message before it is shown.
_REPLIED_CHARS = 400
#: How many prompts after a passage may still be about it.
_PROMPTS = 3
#: After more messages than this, a prompt answers something else.
_BETWEEN = 6
#: A prompt of so few terms, such as "merge it", is the next order.
_ORDER_TERMS = 3
#: A longer prompt is a new task, whatever words it has.
_TYPED_TERMS = 150
#: A later passage that goes back on something is shown if it scores at most so much less.
_REVISION_GAP = 8.0


def companions(
    corpus: Corpus, layout: Layout, one: Scored, others: list[Scored], *, leading: bool
) -> list[Passage]:
    """``others`` are the passages of its group."""
    talk = _Talk(corpus, layout, one.passage.doc)
    found = [*islice(talk.answers(), int(leading)), *talk.replied_to()]
    found += islice(talk.corrections(leading), 1)
    if one is others[0]:
        found += islice(_revisions(corpus, one, others), 1)
    return found


class _Talk:
    """The conversation around one message."""

    def __init__(self, corpus: Corpus, layout: Layout, doc: int) -> None:
        self._corpus, self._columns, self._doc = corpus, corpus.snapshot.columns, doc
        at = (layout.docs == doc).nonzero()[0]
        talk = layout.spans(layout.opens_talk, at)
        before, after = layout.docs[talk.start[0] : at[0]], layout.docs[at[0] + 1 : talk.end[0]]
        self._before, self._after = (one[~self._columns.rewound[one]] for one in (before, after))

    def replied_to(self) -> Iterator[Passage]:
        columns, doc = self._columns, self._doc
        if columns.kind[doc] != USER or columns.length[doc] > _SHORT_TERMS:
            return
        for before in self._before[-1:].tolist():
            if columns.kind[before] == MessageKind.ASSISTANT:
                text = self._corpus.text(before)
                yield Passage(before, passages.ending(text, _REPLIED_CHARS), None)

    def answers(self) -> Iterator[Passage]:
        """If it is the person's question, the replies that say more than "let me look"."""
        columns = self._columns
        if columns.kind[self._doc] == USER and columns.asks[self._doc]:
            turn = takewhile(lambda doc: columns.kind[doc] != USER, self._after.tolist())
            yield from (self._first(doc) for doc in turn if columns.length[doc] > 2 * _SHORT_TERMS)

    def corrections(self, leading: bool) -> Iterator[Passage]:
        """The person's next words, if they object.

        People also correct with no word of objection, so a direct answer to a leading passage is
        shown unless it merely agrees or asks. Any other prompt must open by objecting.
        """
        columns, kind = self._columns, self._columns.kind[self._doc]
        places = (columns.kind[self._after] == USER).nonzero()[0][: _PROMPTS if leading else 1]
        if not len(places) or (kind == USER and places[0] == 0):
            return
        is_direct = leading and kind != MessageKind.COMMIT and places[0] <= _BETWEEN
        plain = []
        for doc in self._after[places].tolist():
            if columns.length[doc] > _TYPED_TERMS:
                break
            text = self._corpus.text(doc)
            if intents.objects(text) if is_direct else intents.opens_objecting(text):
                yield self._first(doc)
            elif is_direct and columns.length[doc] > _ORDER_TERMS and not columns.asks[doc]:
                plain += [] if intents.agrees(text) else [self._first(doc)]
            is_direct = False
        yield from plain

    def _first(self, doc: int) -> Passage:
        return next(iter(Passage.all_of(self._corpus, doc).values()))


def _revisions(corpus: Corpus, best: Scored, others: list[Scored]) -> Iterator[Passage]:
    """Later passages that match too, and that open by going back on something. The last first."""
    seqs, kinds = corpus.snapshot.columns.seq, corpus.snapshot.columns.kind
    later = [one for one in others if seqs[one.passage.doc] > seqs[best.passage.doc]]
    for one in sorted(later, key=lambda one: -seqs[one.passage.doc]):
        # An agent says "updated" in every other message, so its own must match better.
        gap = _REVISION_GAP if kinds[one.passage.doc] == USER else _REVISION_GAP / 4
        matches = one.reading.matches and one.score >= best.score - gap
        if matches and not one.signals["rewound"] and intents.revises(one.reading.text):
            yield one.passage
