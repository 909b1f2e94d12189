"""Searches the working tree: its symbols and Markdown sections."""

from msgspec.structs import replace

from memo_plugin.code.checkout import CodeHit, caveats_of
from memo_plugin.context import Context
from memo_plugin.errors import Argument, Invalid
from memo_plugin.rank.ranking import Options
from memo_plugin.search.question import Findings, Question
from memo_plugin.text.redact import redact


def search(context: Context, question: Question) -> Findings[CodeHit]:
    from memo_plugin.code.search import lookup  # slow to import, and most searches do without

    if not question.asked:
        raise Invalid(
            "A search of the code needs a ", Argument("query"), ", such as a name or words."
        )
    tree, patterns = context.checkout.tree(), context.settings.redact_patterns
    options = Options(question.limit, disabled=context.settings.disabled_signals)
    result = lookup.search(tree, question.text, options, question.line_chars)
    hits = [replace(hit, snippet=redact(hit.snippet, patterns)) for hit in result.hits]
    found, scope = (
        Findings(hits, result.support, result.corrections, caveats_of(tree)),
        question.scope,
    )
    found.caveats.warn(*context.doubts)
    is_narrowed = question.session_id or scope.since or scope.until or scope.branch
    if is_narrowed or question.everywhere or scope.among is not None:
        found.caveats.warn("Code is searched as it is now, and in this working tree only")
    return found
