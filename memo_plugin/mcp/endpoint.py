"""Answers the requests for tools and prompts, over either transport."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import msgspec

from memo_plugin import rpc
from memo_plugin.app import Engine
from memo_plugin.errors import MemoError
from memo_plugin.mcp import declarations, folders, prompts
from memo_plugin.mcp.callers import Callers, Request
from memo_plugin.mcp.declarations import Params
from memo_plugin.model import Caller, Json
from memo_plugin.service import Background, Service
from memo_plugin.text.unicode import clean


class Endpoint:
    """Serves one client or, given a ``project``, any number in that folder. It starts the sync."""

    def __init__(self, engine: Engine, host: str | None, project: str | None = None) -> None:
        self._engine, self._host, self._project = engine, host, project
        self._callers = Callers(engine)
        # Loaded now, since the sync and a call would each load them, on two threads.
        _ = engine.tools, engine.plugins.sources
        sync = Background(lambda cancelled: engine.sync(cancelled=cancelled))
        self._service = Service(engine, sync)
        sync.poke()

    @cached_property
    def tools(self) -> list[Json]:
        return declarations.of_tools(self._engine.tools.values())

    def call_tool(
        self, call: Params, client: str, roots: Sequence[str], cancelled: Callable[[], bool]
    ) -> Json:
        """A tool's refusal is a result, which the model reads. An unknown tool is an error."""
        if call.name not in self._engine.tools:
            names = ", ".join(self._engine.tools)
            problem = f"There is no tool {call.name[:80]!r}. The tools are: {names}."
            raise rpc.Failure(rpc.INVALID_PARAMS, problem)
        caller = partial(self._caller, call, client, roots, cancelled)
        try:
            reply = self._service.call(call.name, call.arguments or {}, caller, cancelled)
            # Encoded here, so that a plugin's bad reply fails its own call and not the transport.
            text = msgspec.json.encode(reply).decode()
            structured = msgspec.json.decode(text, type=dict)
        except (MemoError, OSError) as error:
            return {"content": [_text(str(error))], "isError": True}
        except Exception as error:
            return {"content": [_text(rpc.report(error))], "isError": True}
        return {"content": [_text(text)], "structuredContent": structured, "isError": False}

    def get_prompt(
        self, call: Params, client: str, roots: Sequence[str], cancelled: Callable[[], bool]
    ) -> Json:
        caller = partial(self._caller, call, client, roots, cancelled)
        try:
            text = prompts.text(self._service, call.name, call.arguments or {}, caller, cancelled)
        except MemoError as error:
            raise rpc.Failure(rpc.INVALID_PARAMS, clean(str(error))) from None
        except Exception as error:
            raise rpc.Failure(rpc.INTERNAL_ERROR, rpc.report(error)) from None
        return {"messages": [{"role": "user", "content": _text(text)}]}

    def _caller(
        self, call: Params, client: str, roots: Sequence[str], cancelled: Callable[[], bool]
    ) -> Caller:
        if self._project:
            folder = folders.Folder(self._project, fixed=True)
        else:
            folder = folders.offered(roots, self._callers.project_variables())
        host = self._host or self._callers.host_of(client)
        request = Request(call.name, call.arguments or {}, call.meta or {}, host, folder, cancelled)
        return self._callers.find(request)


def _text(text: str) -> Json:
    return {"type": "text", "text": clean(text)}
