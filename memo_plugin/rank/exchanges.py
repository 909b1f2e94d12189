"""What must be shown with a passage: what it replies to, and what was then said against it."""

from collections.abc import Iterator
from itertools import islice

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
#: A longer prompt is a new task, whatever words it has.
_TYPED_TERMS = 150
#: A later passage that goes back on something is shown if it scores at most so much less.
_REVISION_GAP = 8.0


def companions(
    corpus: Corpus, layout: Layout, one: Scored, others: list[Scored], *, leading: bool
) -> list[Passage]:
    """``others`` are the passages of its group."""
    talk = _Talk(corpus, layout, one.passage.doc)
    found = [*talk.replied_to(), *islice(talk.corrections(leading), 1)]
    if one is others[0]:
        found += islice(_revisions(corpus, one, others), 1)
    return found


class _Talk:
    """The conversation around one message."""

    def __init__(self, corpus: Corpus, layout: Layout, doc: int) -> None:
        self._corpus, self._columns, self._doc = corpus, corpus.snapshot.columns, doc
        at = (layout.docs == doc).nonzero()[0]
        talk = layout.spans(layout.opens_talk, at)
        self._before = layout.docs[talk.start[0] : at[0]]
        self._after = layout.docs[at[0] + 1 : talk.end[0]]

    def replied_to(self) -> Iterator[Passage]:
        columns, doc = self._columns, self._doc
        if columns.kind[doc] != USER or columns.length[doc] > _SHORT_TERMS:
            return
        for before in self._before[~columns.rewound[self._before]][-1:].tolist():
            if columns.kind[before] == MessageKind.ASSISTANT:
                text = self._corpus.text(before)
                yield Passage(before, passages.ending(text, _REPLIED_CHARS), None)

    def corrections(self, leading: bool) -> Iterator[Passage]:
        """The person's next words, if they object.

        People also correct with no word of objection, so the answer to a leading passage is shown
        unless it merely agrees. Any other prompt must open by objecting.
        """
        columns = self._columns
        after = self._after[~columns.rewound[self._after]]
        is_answered = columns.kind[self._doc] != USER or (columns.kind[after[:1]] != USER).any()
        prompts = (
            after[columns.kind[after] == USER][: _PROMPTS if leading else 1].tolist()
            if is_answered
            else []
        )
        plain = []
        for place, doc in enumerate(prompts):
            if columns.length[doc] > _TYPED_TERMS:
                break
            text, first = (
                self._corpus.text(doc),
                next(iter(Passage.all_of(self._corpus, doc).values())),
            )
            objects = intents.objects if leading and place == 0 else intents.opens_objecting
            if objects(text):
                yield first
            elif place == 0 and leading and not intents.agrees(text) and not columns.asks[doc]:
                plain.append(first)
        yield from plain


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
