"""The one list of the kinds of thing that a home holds."""

from memo_plugin.code.memory import CodeMemory
from memo_plugin.context import Context
from memo_plugin.documents.memory import DocumentMemory
from memo_plugin.notes.memory import NoteMemory
from memo_plugin.notes.review.items import Dismissals
from memo_plugin.search.feedback_log import FeedbackLog, FeedbackMemory
from memo_plugin.sessions.memory import SessionMemory
from memo_plugin.store.memory import Memory


def memories(context: Context) -> list[Memory]:
    """Code must know which documents go, and the others need the names of the sessions."""
    return [
        Dismissals(context.home),
        FeedbackMemory(FeedbackLog(context.home)),
        context.vault,
        DocumentMemory(context.library),
        CodeMemory(context.workspaces()),
        NoteMemory(context.notebook, context.settings.redact_patterns),
        SessionMemory(context.history),
    ]
