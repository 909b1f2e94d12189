"""A question as the concepts to look for. No character is syntax, except a pair of quotes."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from memo_plugin.rank.bm25 import idf
from memo_plugin.rank.corpus import Corpus, Mask
from memo_plugin.text import related, terms
from memo_plugin.text.dates.periods import Period, periods
from memo_plugin.text.keywords import keywords, language_of
from memo_plugin.text.patterns import lazy

#: A pasted stack trace is searched by its weightiest terms.
MAX_CONCEPTS = 64
#: What a synonym, another form or a respelling counts for, beside the word itself.
NEAR = 0.7
_MAX_TERMS, _MAX_QUOTES, _MAX_FORMS, _MAX_TYPOS = 600, 20, 4, 4
_MAX_COMPLETIONS, _ENDING_LETTERS, _STEM_LETTERS = 40, 3, 4
#: What was typed is a word of its own, unless a longer one is so many times as common.
_STRAY = 5
_TYPO_LETTERS = range(5, 25)
# What a term counts for if it is already read as a date.
_LIGHT = 0.3
# Keeps a term that every session holds from counting for nothing in a small history.
_IDF_FLOOR = 0.2
_BURST_POWER, _MAX_BURST = 0.7, 6
_HASH = lazy(r"(?=.*\d)(?=.*[a-f]|\d{7}$)[0-9a-f]{6,64}")
_QUOTED = lazy(r'"([^"\n]+)"|“([^”\n]+)”|「([^」\n]+)」')


@dataclass
class Concept:
    """One word of the question, with the other terms that may stand for it."""

    token: terms.Token
    #: What is searched for: the token's term, or its stand-in if the corpus lacks that.
    term: str
    #: Synonyms, other forms and respellings that the corpus holds.
    near: list[str] = field(default_factory=list)
    #: How much of its weight the word deserves for what it is, whatever the corpus holds.
    emphasis: float = 1.0
    #: IDF times burstiness times emphasis.
    weight: float = 0.0
    #: It has a capital within the question, as the name of a thing does.
    named: bool = False
    #: It is only a piece of a Chinese word, or of two. It helps to rank, but is no match by itself.
    fragment: bool = False


@dataclass
class Query:
    """A question, parsed and weighted against one corpus."""

    text: str
    #: The concepts that the corpus holds, in the question's order, and those that it lacks.
    concepts: list[Concept] = field(default_factory=list)
    absent: list[Concept] = field(default_factory=list)
    #: The whole question as a phrase, and the phrases that quotes require.
    wording: list[str] = field(default_factory=list)
    required: list[list[str]] = field(default_factory=list)
    periods: list[Period] = field(default_factory=list)
    #: Misspelled words, and what was searched for instead.
    corrections: dict[str, str] = field(default_factory=dict)
    #: The stemmer's name for its language, if its function words show that it is not English.
    language: str | None = None

    @property
    def held(self) -> frozenset[str]:
        """The question's own terms that the corpus holds, without any stand-ins."""
        return frozenset(one.term for one in self.concepts if one.term == one.token.term)


def matching_groups(query: Query, corpus: Corpus) -> Mask:
    """The allowed groups, less those that could match by nothing but fragments."""
    if query.required or not any(concept.fragment for concept in query.concepts):
        return corpus.allowed
    matching = np.zeros_like(corpus.allowed)
    for concept in query.concepts:
        if not concept.fragment:
            for term in (concept.term, *concept.near):
                matching |= corpus.postings(term).present
    return matching


def burstiness(corpus: Corpus, term: str) -> float:
    """A topic recurs in the sessions that have it; a chance word does not (Church and Gale)."""
    postings = corpus.postings(term)
    repeats = (postings.occurrences + 1) / (postings.frequency + 1)
    return float(min(repeats, _MAX_BURST) ** _BURST_POWER)


def unquoted(text: str) -> str:
    return re.sub('["“”「」]', " ", text)


def has_loose_words(text: str) -> bool:
    """Whether a query says so much outside its quotes that it may be a pasted line."""
    return len(terms.wording(_QUOTED.sub(" ", text))) >= 2 or bool(
        re.search(r"[=:(){}]", _QUOTED.sub(" ", text))
    )


def parse(
    text: str,
    corpus: Corpus,
    now: datetime | None = None,
    spelled_right: Collection[str] = (),
    *,
    unfinished: bool = False,
) -> Query:
    """The query for a question. Dates are read only if ``now`` says what they count from.

    The terms in ``spelled_right`` are no typos, even if the corpus lacks them.
    """
    # In pasted output, which has several lines, quotes and dates are not the asker's.
    pasted = "\n" in text.strip()
    quotes = [] if pasted else _QUOTED.findall(text)[:_MAX_QUOTES]
    query = Query(text, wording=terms.wording(text))
    query.required = [words for quoted in quotes if (words := terms.wording("".join(quoted)))]
    query.periods = periods(text, now) if now and not pasted else []
    query.language = language_of(query.wording)
    found = keywords(text, query.language)
    for token, emphasis, fragment in found[:_MAX_TERMS]:
        concept = Concept(token, token.term, emphasis=emphasis, fragment=fragment)
        concept.named = token.start > 0 and text[token.start].isupper()
        if _is_dated(token, query):
            concept.emphasis *= _LIGHT
        elif len(found) <= MAX_CONCEPTS and not terms.is_cjk(token.term):
            word, is_open = text[token.start : token.end], unfinished and token.end == len(text)
            if not (is_open and _complete(concept, word, query, corpus)):
                _expand(concept, word, query, corpus, spelled_right)
        _add_concept(concept, query, corpus)
    searched = {concept.term for concept in query.concepts}
    for concept in query.concepts:
        concept.near = [term for term in concept.near if term not in searched]
    return query


def _is_dated(token: terms.Token, query: Query) -> bool:
    return any(period.span[0] <= token.start < period.span[1] for period in query.periods)


def _expand(
    concept: Concept, word: str, query: Query, corpus: Corpus, spelled_right: Collection[str]
) -> None:
    """Find what else may stand for a word. Only terms within the corpus's scope are offered."""
    term, prefix = concept.term, related.form_prefix(concept.term)
    if longer_or_shorter := corpus.known_terms(_same_hashes(term, corpus)):
        if not corpus.postings(term).frequency:
            concept.term = longer_or_shorter.pop(0)
        concept.near = longer_or_shorter
        return
    # That a word begins as another does proves little: "blockchain" is no form of "block". So
    # in English such forms only add to a word that is there, and never stand in for an absent one.
    is_held = corpus.postings(term).frequency
    forms = (
        related.forms(term, corpus.snapshot.terms(prefix))
        if prefix and (is_held or query.language)
        else []
    )
    inflected = _inflections(word, query, corpus)
    concept.near = corpus.known_terms(related.synonyms(term)) + corpus.known_terms(
        inflected + forms, _MAX_FORMS
    )
    if is_held:
        return
    typos_left = len(query.corrections) + len(query.absent) < _MAX_TYPOS
    known = related.synonyms(term) or inflected or term in spelled_right
    if not known and typos_left and (meant := _corrected(word.lower(), corpus)):
        query.corrections[word] = meant
        concept.near = list(dict.fromkeys([terms.stem(meant), *concept.near]))
    if concept.near:
        concept.term, concept.emphasis = concept.near.pop(0), NEAR


def _complete(concept: Concept, word: str, query: Query, corpus: Corpus) -> bool:
    """Let the commonest words that begin so stand for one that is still being typed."""
    typed, own = terms.fold(word), corpus.postings(concept.term).frequency
    if len(typed) < 2:
        return False
    # Terms are stems, so more may have been typed than the term has.
    begun = corpus.snapshot.terms(typed[: max(2, len(typed) - _ENDING_LETTERS)]) - terms.STOPS
    fitting = (
        one
        for one in begun
        if one.startswith(typed)
        or (not own and len(one) >= _STEM_LETTERS and typed.startswith(one))
    )
    shortest = sorted(fitting, key=lambda one: (len(one), one))
    found = sorted(corpus.known_terms(shortest[:_MAX_COMPLETIONS]), key=corpus.commonest_first)
    if not found or corpus.postings(found[0]).frequency <= _STRAY * own:
        return False
    concept.term, *concept.near = found[:_MAX_FORMS]
    query.corrections[word] = concept.term
    return True


def _inflections(word: str, query: Query, corpus: Corpus) -> list[str]:
    """The corpus's other forms of a word in a question that is not English, commonest first."""
    if query.language is None:
        return []
    forms = related.inflections(word, query.language, corpus.snapshot.terms)
    others = corpus.known_terms(form for form in forms if form != terms.stem(terms.fold(word)))
    return sorted(others, key=corpus.commonest_first)


def _same_hashes(term: str, corpus: Corpus) -> list[str]:
    """People abbreviate a commit's hash as they please, so a longer or shorter one is the same."""
    if not _HASH.fullmatch(term):
        return []
    others = corpus.snapshot.terms(term[:6]) - {term}
    return sorted(other for other in others if other.startswith(term) or term.startswith(other))


def _corrected(word: str, corpus: Corpus) -> str | None:
    """The word of the corpus that is one typing slip from this one, if there is any."""
    if len(word) not in _TYPO_LETTERS or not (word.isascii() and word.isalpha()):
        return None
    known = corpus.snapshot.terms(word[0]) - terms.STOPS
    spellings = [other for other in related.respellings(word) if terms.stem(other) in known]
    # Stems forgive a wrong ending, so only a spelling that the text really has will do.
    for term in sorted(corpus.known_terms(map(terms.stem, spellings)), key=corpus.commonest_first)[
        :3
    ]:
        written = {
            word for doc in corpus.examples(term) for word in terms.wording(corpus.text(doc))
        }
        same = [other for other in spellings if terms.stem(other) == term]
        exact = next((other for other in same if other in written), None)
        if exact or len(word) > 7:
            return exact or min((w for w in written if terms.stem(w) == term), default=term)
    return None


def _add_concept(concept: Concept, query: Query, corpus: Corpus) -> None:
    """Add a concept as present or absent, and drop the lightest if there are too many."""
    frequency = corpus.postings(concept.term).frequency
    if not frequency:
        query.absent.append(concept)
        corpus.release(concept.term)
    elif all(other.term != concept.term for other in query.concepts):
        rarity = idf(frequency, corpus.size) + _IDF_FLOOR
        # A fragment recurs because many words share it, and not because it is a topic.
        topicality = 1 if concept.fragment else burstiness(corpus, concept.term)
        concept.weight = rarity * topicality * concept.emphasis
        query.concepts.append(concept)
    if len(query.concepts) > MAX_CONCEPTS:
        least = min(reversed(query.concepts), key=lambda concept: concept.weight)
        query.concepts.remove(least)
        corpus.release(least.term)
