"""The picker's layout and keys."""

import asyncio
import os
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress

from prompt_toolkit.application import Application, get_app_session, run_in_terminal
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import ANSI, StyleAndTextTuples, to_formatted_text
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import (
    BufferControl,
    Dimension,
    DynamicContainer,
    HSplit,
    Layout,
    UIContent,
    UIControl,
    VSplit,
    Window,
)

from memo_plugin.app import Engine
from memo_plugin.cli import pager, terminal
from memo_plugin.cli.calls import WORDING
from memo_plugin.cli.picker import rows
from memo_plugin.cli.picker.finder import Finder
from memo_plugin.cli.picker.state import State, key
from memo_plugin.cli.terminal import broken, clip, line, paint, width
from memo_plugin.context import Context
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.sessions.resuming import Resumption

#: Gives the way to reopen a session, or raises an error that says why there is none.
Prepare = Callable[[Context, str, bool], Resumption]

#: From this width on, the preview stands beside the list.
_WIDE_COLUMNS = 130
_ROOMY_ROWS = 20
_MOST_QUERY_ROWS, _MOST_NOTICE_ROWS = 3, 4
#: Keys that follow a pasted line break this closely are part of the paste.
_PASTE_SECONDS = 0.05
_KEYS = {
    "enter": "open",
    "tab": "widen",
    "^O": "read",
    "^Y": "copy",
    "esc": "quit",
    "pgup/pgdn": "scroll",
}


def pick(engine: Engine, prepare: Prepare) -> Resumption | None:
    """``None`` if the person chose nothing."""
    return asyncio.run(_run(engine, prepare))


async def _run(engine: Engine, prepare: Prepare) -> Resumption | None:
    screen = _Screen(engine, prepare)
    try:
        return await screen.app.run_async(pre_run=screen.state.start)
    finally:
        screen.state.close()


class _Pane(UIControl):
    """Draws rows that a function makes for the room that there is."""

    def __init__(self, draw: Callable[[int, int], list[str]]) -> None:
        self._draw = draw

    def create_content(self, width: int, height: int) -> UIContent:
        drawn = self._draw(width, height)[:height]

        def row(at: int) -> StyleAndTextTuples:
            return to_formatted_text(ANSI(drawn[at]))

        return UIContent(row, len(drawn))


class _Screen:
    def __init__(self, engine: Engine, prepare: Prepare) -> None:
        self._prepare, self._loop = prepare, asyncio.get_running_loop()
        self.state = State(Finder(engine), engine.home.path, self._post)
        self._query = Buffer(multiline=True, on_text_changed=lambda own: self.state.type(own.text))
        self._first_listed = self._scrolled = 0
        self._page: tuple[tuple[object, str], rows.Page] | None = None
        self._preview_rows, self._is_pasting = 1, False
        self.app: Application[Resumption | None] = Application(
            self._layout(), key_bindings=self._bindings(), full_screen=True
        )
        # How long Escape may be the start of an arrow key, or of Alt and a letter.
        self.app.ttimeoutlen = self.app.timeoutlen = 0.05

    def _post(self, change: Callable[[], None]) -> None:
        def apply() -> None:
            if self.app.is_running and not self.app.is_done:
                change()
                self.app.invalidate()

        with suppress(RuntimeError):  # the screen is closed
            self._loop.call_soon_threadsafe(apply)

    def _layout(self) -> Layout:
        query = Window(
            BufferControl(self._query),
            height=Dimension(max=_MOST_QUERY_ROWS),
            dont_extend_height=True,
            get_line_prefix=lambda row, _: [("bold", "  " if row else "> ")],
        )
        hits, preview = _Pane(self._list), _Pane(self._preview)
        beside = VSplit(
            [
                Window(hits, width=lambda: self._size()[0] * 9 // 20),
                Window(char="│", width=1, style="dim"),
                Window(preview),
            ]
        )
        above = HSplit(
            [
                Window(hits, height=lambda: max(2, self._size()[1] // 3 - 1)),
                Window(char="─", height=1, style="dim"),
                Window(preview),
            ]
        )
        body = DynamicContainer(lambda: beside if self._size()[0] >= _WIDE_COLUMNS else above)
        footer = Window(_Pane(self._footer), height=lambda: len(self._footer(*self._size())))
        return Layout(HSplit([query, Window(_Pane(self._status), height=1), body, footer]), query)

    def _size(self) -> tuple[int, int]:
        size = get_app_session().output.get_size()
        return size.columns, size.rows

    def _status(self, room: int, _: int) -> list[str]:
        state, found = self.state, self.state.found
        finder = state.finder
        reach = {
            "branch": f"branch {finder.branch}",
            "project": f"project {os.path.basename(finder.project)}",
            "everything": "all projects",
        }[state.asked.reach]
        facts = [paint(clip(line(reach), room // 2), "name")]
        if found and found.hits:
            more = "+" * (found.total is None and len(found.hits) == found.asked.limit)
            facts.append(paint(f"{state.at + 1}/{found.total or len(found.hits):,}{more}", "dim"))
            facts += [paint("weak matches", "warning")] * found.is_weak
        facts += [paint("syncing", "dim")] * state.is_syncing
        facts += [paint("searching", "dim")] * state.is_searching
        said = paint("── ", "dim") + paint(" · ", "dim").join(facts) + " "
        return [clip(said + paint("─" * (room - width(said)), "dim"), room)]

    def _list(self, room: int, height: int) -> list[str]:
        state = self.state
        if not state.hits:
            return [f"  {row}" for row in broken(self._emptiness(), room - 2)]
        # With rows to spare, each hit also shows its passage.
        words = state.found.words if state.found and height >= _ROOMY_ROWS else ""
        shown = max(1, height // (2 if words else 1))
        first = self._first_listed = max(state.at - shown + 1, min(self._first_listed, state.at))
        drawn = []
        for at, hit in enumerate(state.hits[first : first + shown], first):
            row = rows.listed(hit, room - 3, plain=at == state.at)
            drawn.append(paint(f"> {row} ", "chosen") if at == state.at else f"  {row}")
            drawn += [f"    {rows.glimpse(hit, words, room - 5)}"] if words else []
        return drawn

    def _emptiness(self) -> str:
        found = self.state.found
        if found is None:
            return ""
        if found.asked.reach != "everything":
            nothing = "Nothing found" if found.words else "No sessions"
            return f"{nothing} in this {found.asked.reach}. Tab looks further."
        return (
            "Nothing found."
            if found.words
            else "No sessions yet. `memo doctor` says where Memo looks."
        )

    def _preview(self, room: int, height: int) -> list[str]:
        state, hit = self.state, self.state.chosen
        if not (hit and state.found):
            return []
        room = min(room - 1, terminal.MOST_COLUMNS)
        head = rows.heading(hit, state.landed.get(hit["sessionId"]), room - 2)
        messages = state.messages.get(key(hit), [])
        if hit["mode"] == "recent" and height < _ROOMY_ROWS:  # how it ended must be in sight
            messages = messages[:1] + messages[1:][-2:]
        shown = (key(hit), room, len(messages)), state.found.words
        if not self._page or self._page[0] != shown:
            page = rows.conversation(hit, messages, state.found.words, room)
            # More letters that find the same passage leave the preview where it was.
            if not self._page or self._page[0][0] != shown[0]:
                self._scrolled = page.top
            self._page = shown, page
        body, self._preview_rows = self._page[1].rows, max(1, height - len(head))
        self._scrolled = max(0, min(self._scrolled, len(body) - self._preview_rows))
        return [*(f"  {row}" for row in head), *body[self._scrolled :]]

    def _footer(self, room: int, _: int) -> list[str]:
        state = self.state
        if state.notice:
            return broken(line(state.notice), room)[:_MOST_NOTICE_ROWS]
        keys = ""
        for name, does in _KEYS.items():
            more = f"{keys}  {paint(name, 'bold')} {paint(does, 'dim')}"
            keys = more if width(more) <= room else keys
        lack = state.found.notice if state.found else ""
        return [*[paint(clip(line(lack), room), "warning")] * bool(lack), keys]

    def _bindings(self) -> KeyBindings:
        state, bindings = self.state, KeyBindings()
        actions: dict[tuple[str, ...], Callable[[], object]] = {
            ("down", "c-n"): lambda: state.move(1),
            ("up", "c-p"): lambda: state.move(-1),
            ("pagedown",): lambda: self._scroll(1),
            ("pageup",): lambda: self._scroll(-1),
            ("tab",): lambda: self._query.insert_text(" ") if self._is_pasting else state.widen(),
            ("c-y",): lambda: state.with_chosen(self._copy),
            ("c-o",): lambda: state.with_chosen(self._read),
            ("c-c", "c-g"): self._quit,
        }
        for names, action in actions.items():
            for name in names:
                bindings.add(name)(_handler(action))
        bindings.add("escape")(_handler(self._quit))
        bindings.add("c-d", filter=Condition(lambda: not self._query.text))(_handler(self._quit))
        bindings.add("c-u")(_handler(lambda: setattr(self._query, "text", "")))
        bindings.add("enter")(self._enter)
        bindings.add("c-j")(self._enter)
        return bindings

    def _enter(self, event: KeyPressEvent) -> None:
        """Where a terminal does not mark a paste, its line breaks must not open a session."""
        waiting = [one for one in event.key_processor.input_queue if one.data.isprintable()]
        if not (self._is_pasting or any(one.data for one in waiting)):
            self.state.with_chosen(self._open)
            return
        if not self._is_pasting:
            self._loop.call_later(_PASTE_SECONDS, setattr, self, "_is_pasting", False)
        self._is_pasting = True
        self._query.insert_text("\n")

    def _scroll(self, pages: int) -> None:
        self._scrolled += pages * max(1, self._preview_rows - 2)

    def _quit(self) -> None:
        self.app.exit()

    def _prepared(self, hit: Json, *, to_run: bool) -> Resumption | None:
        try:
            return self._prepare(self.state.finder.context(), hit["sessionId"], to_run)
        except MemoError as error:
            self.state.notice = error.worded(WORDING)
            return None

    def _open(self, hit: Json) -> None:
        if found := self._prepared(hit, to_run=True):
            self.app.exit(result=found)

    def _copy(self, hit: Json) -> None:
        import pyperclip

        if not (found := self._prepared(hit, to_run=False)):
            return
        try:
            pyperclip.copy(found.line)
            self.state.notice = f"Copied: {found.line}"
        except pyperclip.PyperclipException:
            # Over SSH only the terminal has a clipboard, and it does not say whether it took this.
            self.app.output.write_raw(f"\x1b]52;c;{b64encode(os.fsencode(found.line)).decode()}\a")
            self.state.notice = f"Offered to the terminal's clipboard: {found.line}"

    def _read(self, hit: Json) -> None:
        state = self.state
        room, words = (
            min(self._size()[0], terminal.MOST_COLUMNS),
            state.found.words if state.found else "",
        )

        def show() -> None:
            try:
                page = rows.conversation(hit, state.finder.whole(hit), words, room, whole=True)
            except MemoError as error:
                state.notice = error.worded(WORDING)
                return
            if not pager.page("\n".join(page.rows), row=page.top, stay=True):
                state.notice = (
                    f"There is no pager. Set PAGER, or run `memo read {hit['sessionId']}`."
                )

        run_in_terminal(show)


def _handler(action: Callable[[], object]) -> Callable[[KeyPressEvent], None]:
    def handle(_: KeyPressEvent) -> None:
        action()

    return handle
