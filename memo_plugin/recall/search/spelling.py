"""Judges typos against everything in scope, although each searcher sees only its own part."""

from dataclasses import replace

from memo_plugin.recall.context import Context
from memo_plugin.recall.search import pasted
from memo_plugin.recall.search.question import Findings, Question, Searcher
from memo_plugin.text import terms


def search_all(
    context: Context, question: Question, searchers: dict[str, Searcher]
) -> dict[str, Findings]:
    """Each searcher's findings. One that corrected a word which another holds is asked again."""
    parts, asked = {}, {}
    for name, find in searchers.items():
        parts[name], asked[name] = find(context, question), question
        question = pasted.for_others(question, parts[name])
    held = frozenset[str]().union(*(found.held for found in parts.values()))
    for name, find in searchers.items():
        if any(terms.stem(word.lower()) in held for word in parts[name].corrections):
            parts[name] = find(context, replace(asked[name], spelled_right=held))
    return parts
