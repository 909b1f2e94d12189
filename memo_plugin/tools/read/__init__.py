"""``memo_read`` gives a session's messages, a note's trail or a symbol's source, in pages."""

from collections.abc import Iterable

from memo_plugin.code.checkout import symbol_name
from memo_plugin.context import Context
from memo_plugin.errors import Hint, Invalid
from memo_plugin.model import Json
from memo_plugin.results import Result
from memo_plugin.tools.declarations import READ_CHARS, Read
from memo_plugin.tools.read import document, session, trail
from memo_plugin.tools.replies import Paging, fitted


def read(context: Context, arguments: Read) -> Json:
    roomy = arguments.max_chars > READ_CHARS
    return fitted(_drafts(context, arguments), context.wording, roomy=roomy)


def _drafts(context: Context, asked: Read) -> Iterable[Result]:
    name = symbol_name(asked.symbol)
    if sum(map(bool, (name, asked.session_id, asked.note_id, asked.document_id))) != 1:
        raise Invalid(
            "memo_read needs one of `sessionId`, `noteId`, `symbol` and `documentId`.",
            hint=Hint.SEARCH_FOR_ID,
        )
    paging = Paging(max(0, asked.offset), asked.max_chars, asked.scope)
    if name:
        from memo_plugin.tools.read import symbol  # it loads the parsers

        return symbol.drafts(context.checkout, name, asked.path, paging)
    if asked.document_id:
        return document.drafts(context.documents, asked.document_id, asked.part, paging)
    if asked.note_id:
        return trail.drafts(context.notes, asked.note_id, paging)
    session_id, seq = context.sessions.with_seq(asked.session_id or "")
    if asked.digest:
        return session.digest_drafts(context.sessions, session_id, asked.scope)
    around = seq if asked.seq is None else asked.seq, asked.before, asked.after
    return session.drafts(context.sessions, session_id, *around, paging)
