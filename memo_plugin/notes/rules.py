"""Proposes the person's standing rules, from what they have typed. Only a kept one is a note."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from memo_plugin.errors import NotFound
from memo_plugin.notes.review.items import Dismissals, item_id
from memo_plugin.notes.saving import NoteWriter, Saved
from memo_plugin.notes.views import ProjectNotes
from memo_plugin.results import Caveats, Result
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.sessions.corpus import corpus_of
from memo_plugin.sessions.scope import Scope
from memo_plugin.text import rules
from memo_plugin.text.times import day

#: A longer prompt is mostly pasted, or the description of one task.
_USUAL_CHARS, _LONGEST_CHARS = 600, 2000
_LONG = 1.5
#: Only the newest prompts are read, and only the likeliest sentences are compared.
_MOST_PROMPTS, _MOST_SENTENCES = 20_000, 3000
_LEAST_SCORE = 1.0
#: What it counts for that a sentence's words recur in other sessions, for each doubling.
_RECURRING, _MOST_DOUBLINGS = 0.25, 3
#: Two sentences say the same if they share this much of their terms, by weight.
_ALIKE = 0.4
#: What a proposal loses if the earlier ones have all of its terms.
_STALE = 1.0
_MOST_PLACES = 5


class Proposal(Result, kw_only=True):
    """A sentence of the person's that may be a standing rule."""

    id: str
    text: str
    #: In how many sessions this or something like it was said, and when last.
    sessions: int
    date: str
    #: Where, as ``SESSION:SEQ``: these very words first, and then the newest like them.
    evidence: list[str]


class Proposals(Caveats, kw_only=True):
    rules: list[Proposal]
    total: int


@dataclass
class _Sentence:
    text: str
    session: str
    seq: int
    time: int
    terms: list[str]
    score: float
    #: The sentences that say the same, if this one stands for them.
    like: "list[_Sentence]" = field(default_factory=list)

    @cached_property
    def forbids(self) -> bool:
        return rules.forbids(self.text)

    @property
    def evidence(self) -> str:
        return f"{self.session}:{self.seq}"


def propose(notes: ProjectNotes, sessions: ProjectSessions, limit: int | None) -> Proposals:
    """The likeliest first, without those that were kept or dismissed."""
    said, view = list(_sentences(sessions)), notes.view
    _add_recurrence(said)
    weights = _weights(said)
    said.sort(key=lambda one: (-one.score, -one.time))
    likely = [one for one in said[:_MOST_SENTENCES] if one.score >= _LEAST_SCORE]
    dismissed, names = Dismissals(view.home).read(), view.project.names
    noted = [(note.evidence, set(rules.topic(note.text))) for note in notes.current()]
    cited = {(evidence, term) for evidence, terms in noted if evidence for term in terms}
    worded = {frozenset(terms) for _, terms in noted}

    def is_settled(one: _Sentence) -> bool:
        return (
            any(item_id("rule", name, one.terms) in dismissed for name in names)
            or item_id("rule", one.evidence, one.terms) in dismissed
            or frozenset(one.terms) in worded
            # A prompt may state several rules, so a note must share words with the one it cites.
            or 2 * sum((one.evidence, term) in cited for term in one.terms) >= len(one.terms)
        )

    leaders = _varied(_merged(likely, weights), weights)
    waiting = [one for one in leaders if not any(map(is_settled, [one, *one.like]))]
    shown = [_shown(one, view.project.identity) for one in waiting[:limit]]
    return Proposals(rules=shown, total=len(waiting))


def find(notes: ProjectNotes, sessions: ProjectSessions, name: str) -> Proposal:
    for proposal in propose(notes, sessions, None).rules:
        if proposal.id == name:
            return proposal
    raise NotFound(
        f"No rule {name[:80]!r} is proposed.", culprit=name, hint="`memo rules` lists them."
    )


def keep(writer: NoteWriter, proposal: Proposal, text: str | None = None) -> Saved:
    """Save it as a preference, in the words of ``text`` if there are any."""
    saved = writer.remember(text or proposal.text, kind="preference", evidence=proposal.evidence[0])
    dismiss(writer.notes, proposal)
    return saved


def dismiss(notes: ProjectNotes, proposal: Proposal) -> None:
    witness = item_id("rule", proposal.evidence[0], rules.topic(proposal.text))
    Dismissals(notes.view.home).add(proposal.id, [witness])


def _sentences(sessions: ProjectSessions) -> Iterator[_Sentence]:
    """Of the person's own prompts. What a fork repeats was said once."""
    with sessions.history.view() as (reader, snapshot):
        project = sessions.view.project
        scope = Scope(project, role="user")
        corpus = corpus_of(scope, reader, snapshot, None).only(scope.own_sessions(reader))
        columns = corpus.snapshot.columns
        docs = np.flatnonzero(corpus.allowed[columns.group] & ~columns.rewound)
        docs = np.sort(docs[np.argsort(columns.time[docs], kind="stable")[-_MOST_PROMPTS:]])
        by_number, seen = reader.numbered(np.unique(columns.group[docs]).tolist()), set()
        for doc in docs.tolist():
            prompt, session = reader.message(doc), by_number[columns.group.item(doc)]
            place = session.place(prompt.place)
            is_elsewhere = place and not any(map(project.sees, place.projects))
            if is_elsewhere or len(prompt.text) > _LONGEST_CHARS:
                continue
            if (copy := prompt.copy_hash or (prompt.time, prompt.text)) in seen:
                continue
            seen.add(copy)
            for text in rules.sentences(prompt.text):
                if len(terms := rules.topic(text)) > 1:
                    score = rules.cues(text) - _LONG * (len(prompt.text) > _USUAL_CHARS)
                    yield _Sentence(text, session.id, prompt.seq, prompt.time, terms, score)


def _add_recurrence(said: list[_Sentence]) -> None:
    """Favour a sentence with a pair of words that the person asks for in other sessions too."""
    holding = defaultdict[frozenset[str], set[str]](set)
    for one in said:
        if one.score > 0:
            for pair in pairwise(one.terms):
                holding[frozenset(pair)].add(one.session)
    for one in said:
        most = max(len(holding[frozenset(pair)]) for pair in pairwise(one.terms))
        one.score += _RECURRING * min(math.log2(max(most, 1)), _MOST_DOUBLINGS)


def _weights(said: list[_Sentence]) -> dict[str, float]:
    """A rare term says more of what a sentence is about."""
    counts = Counter(term for one in said for term in set(one.terms))
    return {term: math.log(1 + len(said) / count) for term, count in counts.items()}


def _merged(said: list[_Sentence], weights: dict[str, float]) -> list[_Sentence]:
    """Each sentence joins the likelier one that it is most like, if any is like it enough."""
    leaders: list[_Sentence] = []
    wholes: list[float] = []
    holding = defaultdict[str, list[int]](list)
    for one in said:
        terms, shared = sorted(set(one.terms)), defaultdict[int, float](float)
        whole = sum(weights[term] for term in terms)
        for term in terms:
            for at in holding[term]:
                shared[at] += weights[term]
        likeness = {
            at: both / (whole + wholes[at] - both)
            for at, both in shared.items()
            # "Use tabs" and "do not use tabs" have the same terms.
            if leaders[at].forbids == one.forbids
        }
        nearest = max(likeness, key=likeness.__getitem__, default=None)
        if nearest is not None and likeness[nearest] >= _ALIKE:
            leaders[nearest].like.append(one)
            continue
        for term in terms:
            holding[term].append(len(leaders))
        leaders.append(one)
        wholes.append(whole)
    return leaders


def _varied(leaders: list[_Sentence], weights: dict[str, float]) -> list[_Sentence]:
    """Those that bring words of their own come before those that vary an earlier one."""
    used = set[str]()
    for one in leaders:
        terms = sorted(set(one.terms))
        stale = sum(weights[term] for term in terms if term in used)
        one.score -= _STALE * stale / sum(weights[term] for term in terms)
        one.score += _RECURRING * math.log2(len({each.session for each in (one, *one.like)}))
        used.update(terms)
    return sorted(leaders, key=lambda one: -one.score)


def _shown(one: _Sentence, project: str) -> Proposal:
    every = [one, *sorted(one.like, key=lambda each: -each.time)]
    return Proposal(
        id=item_id("rule", project, one.terms),
        text=one.text,
        sessions=len({each.session for each in every}),
        date=day(max(each.time for each in every)),
        evidence=list(dict.fromkeys(each.evidence for each in every))[:_MOST_PLACES],
    )
