"""Pairs of current notes that may not both be true."""

from collections import Counter, deque
from collections.abc import Iterator

from memo_plugin.notes import links
from memo_plugin.notes.log import Note
from memo_plugin.notes.review.items import Item, copies, item_id
from memo_plugin.notes.trails import Notes
from memo_plugin.text import terms

#: The share of their words that two notes must have in common: any two, and two on one subject.
_ALIKE, _ALIKE_ON_ONE_SUBJECT = 0.5, 0.3
#: A note is compared only with the last few that share a subject or one of its rarest words.
#: That keeps the work linear in the number of notes.
_RAREST_WORDS, _NEIGHBOURS = 6, 8

Pair = tuple[Note, Note, str]


def find(notes: Notes, live: list[Note]) -> Iterator[Item]:
    """``live`` are the current notes that have not expired, oldest first."""
    places = {note.id: at for at, note in enumerate(live)}
    seen = set()
    for one, other, reason in (*_declared(notes, live), *_alike(notes, live)):
        if other.id not in places:
            continue
        pair = tuple(sorted((one, other), key=lambda note: places[note.id]))
        name = item_id("conflict", *sorted(copies(notes, note)[-1] for note in pair))
        if name not in seen:
            seen.add(name)
            yield Item(name, reason, pair)


def _declared(notes: Notes, live: list[Note]) -> Iterator[Pair]:
    by_any_id = {name: note for note in live for name in copies(notes, note)}
    for note in live:
        for rival in notes.rivals(note)[:1]:
            yield note, rival, "Both replace the same note"
        for link in note.links:
            kind, target = links.split(link)
            if kind == "conflicts" and by_any_id.get(target, note) is not note:
                yield note, by_any_id[target], "One is marked as conflicting with the other"


def _alike(notes: Notes, live: list[Note]) -> Iterator[Pair]:
    """Each note with the earlier one that is most like it."""
    live = [note for note in live if note.kind != "handoff"]
    words = [_words(note.text) for note in live]
    subjects = [{thing.casefold() for thing in note.about} for note in live]
    frequency = Counter(word for held in words for word in held)
    latest: dict[tuple[str, str], deque[int]] = {}
    for at, note in enumerate(live):
        shared = sorted((frequency[word], word) for word in words[at] if frequency[word] > 1)
        keys = [("word", word) for _, word in shared[:_RAREST_WORDS]]
        keys += [("about", thing) for thing in subjects[at]]
        scored = []
        for other in {other for key in keys for other in latest.get(key, ())}:
            likeness = len(words[at] & words[other]) / max(1, len(words[at] | words[other]))
            enough = _ALIKE_ON_ONE_SUBJECT if subjects[at] & subjects[other] else _ALIKE
            differ = note.text != live[other].text
            if likeness >= enough and differ and not _linked(notes, note, live[other]):
                scored.append((likeness, other))
        if scored:
            yield note, live[max(scored)[1]], "They are much alike, yet differ"
        for key in keys:
            latest.setdefault(key, deque(maxlen=_NEIGHBOURS)).append(at)


def _linked(notes: Notes, one: Note, other: Note) -> bool:
    """Whoever linked two notes knew of both, and has said how they relate."""
    targets = {links.split(link)[1] for link in (*one.links, *other.links)}
    return bool(targets) and not targets.isdisjoint(copies(notes, one) + copies(notes, other))


def _words(text: str) -> set[str]:
    """A compound counts by its parts alone, or `auto-commit` and `manual-commit` differ twice."""
    found = (token for token in terms.tokens(text) if not token.joined or terms.is_cjk(token.term))
    return {token.term for token in found} - terms.STOPS
