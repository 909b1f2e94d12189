"""Finds the passage of a message that is most worth rereading."""

from dataclasses import dataclass

from memo_plugin.model import MessageKind
from memo_plugin.rank.corpus import Corpus, Floats
from memo_plugin.rank.encoders.word_vectors import PASSAGE_WORDS, WordVectors, is_readable
from memo_plugin.rank.meaning.question import QuestionVectors

#: A short question is read with at least this many words of its reply.
_REPLY_WORDS = 10
#: A message of this many words needs nothing from the one before it.
_ENOUGH_WORDS = 24
#: A command's words are mostly paths and flags.
_COMMAND_WEIGHT = 0.5
#: The cross-encoder reads no further than this anyway.
_MAX_CHARS = 700


@dataclass(frozen=True)
class Passage:
    """A span of one document."""

    doc: int
    start: int
    end: int
    #: What the cross-encoder reads. For a short message it includes some of its neighbours.
    text: str
    #: The cosine of the span alone with the question.
    cosine: float
    #: By this it is decided which of a group's passages are reread.
    likeness: float


class Passages:
    """Cuts the documents of a corpus into overlapping passages, for one question."""

    def __init__(self, corpus: Corpus, model: WordVectors, question: QuestionVectors) -> None:
        self._corpus, self._model, self._question = corpus, model, question
        self._columns = corpus.snapshot.columns

    def best(self, doc: int) -> Passage | None:
        """``None`` if the models can read nothing in the document."""
        text = self._corpus.text(doc)
        words = self._model.words(text) if is_readable(text) else []
        if not words:
            return None
        vectors = self._model.of_words([word.text for word in words])
        stride = PASSAGE_WORDS // 2
        firsts = range(0, max(1, len(words) - stride), stride)
        first = max(firsts, key=lambda at: self._likeness(vectors[at : at + PASSAGE_WORDS]))
        stop = first + PASSAGE_WORDS
        start = words[first].start if first else 0
        end = words[stop - 1].end if stop < len(words) else len(text)
        read, vectors = text[start:end][:_MAX_CHARS], vectors[first:stop]
        cosine, weight = self._question.cosine(vectors), 1.0
        if self._columns.kind[doc] == MessageKind.COMMAND:
            weight = _COMMAND_WEIGHT
        elif len(words) < PASSAGE_WORDS:
            read = self._in_context(doc, read, len(words))
            vectors = self._model.of_words([word.text for word in self._model.words(read)])
        return Passage(doc, start, end, read, cosine, weight * self._likeness(vectors))

    def _likeness(self, words: Floats) -> float:
        return self._question.cosine(words) + self._question.coverage(words)

    def _in_context(self, doc: int, text: str, size: int) -> str:
        """A short message, with the reply that it asks for and the end of what it replies to."""
        if self._columns.asks[doc] and (after := self._neighbour(doc, 1)):
            words = self._model.words(after)[: max(_REPLY_WORDS, PASSAGE_WORDS - size)]
            if words:
                text, size = f"{text} {after[: words[-1].end][:_MAX_CHARS]}", size + len(words)
        if size < _ENOUGH_WORDS and (before := self._neighbour(doc, -1)):
            before = before[-_MAX_CHARS:]
            words, room = self._model.words(before), PASSAGE_WORDS - size
            text = f"{before[words[-room].start if len(words) > room else 0 :]} {text}"
        return text

    def _neighbour(self, doc: int, step: int) -> str:
        """The text of the next or the previous message, if the search may see it."""
        columns, other = self._columns, doc + step
        if not 0 <= other < len(columns.group) or columns.group[other] != columns.group[doc]:
            return ""
        spoken = columns.kind[other] not in (MessageKind.COMMAND, MessageKind.TITLE)
        if not spoken or columns.rewound[other] or columns.seq[other] != columns.seq[doc] + step:
            return ""
        text = self._corpus.text(other)
        return text if is_readable(text) else ""
