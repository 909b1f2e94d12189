"""Searches the working tree: its symbols and Markdown sections."""

from memo_plugin.errors import MemoError
from memo_plugin.rank.rankers import Options
from memo_plugin.recall import replies, worktree
from memo_plugin.recall.context import Context
from memo_plugin.recall.search.question import Findings, Question
from memo_plugin.text.redact import redact


def search(context: Context, question: Question) -> Findings:
    from memo_plugin.code.search import lookup  # slow to import, and most searches do without

    if not question.asked:
        raise MemoError('memo_search: kind "code" needs a `query`, such as a name or words.')
    tree, patterns = worktree.tree(context), context.settings.redact_patterns
    # Code has no dates.
    options = Options(question.limit, disabled=context.settings.disabled_signals)
    result = lookup.search(tree, question.text, options, question.snippet_chars)
    hits = [hit | {"snippet": redact(hit["snippet"], patterns)} for hit in result.hits]
    found = Findings(hits, result.support, result.corrections)
    worktree.admit(found.caveats, tree)
    replies.admit_folder(found.caveats, context)
    scope = question.scope
    if (
        question.session_id
        or scope.project is None
        or scope.since
        or scope.until
        or scope.branch
        or scope.among is not None
    ):
        replies.warn(found.caveats, "Code is searched as it is now, and in this working tree only")
    return found
