"""Lets a request through only when it comes from the person who started the server."""

import base64
import hashlib
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memo_plugin.service import is_secret

# What a browser shows when it comes without the token, as from a bookmark after a restart. It may
# load no file of ours, so the page is whole in itself. It is the same for every request.
_STYLE = """
:root { color-scheme: light dark; font: 15px/1.55 system-ui, sans-serif }
body { margin: 0; padding: 18vh 16px 0; background: light-dark(#f7f6f3, #131618);
  color: light-dark(#1f2426, #e4e7e8) }
main { max-width: 30rem; margin: auto; padding: 12px 28px; border-radius: 12px;
  background: light-dark(#fff, #1b1f22); border: 1px solid light-dark(#e2e0da, #30363b) }
h1 { font-size: 1.3rem; color: light-dark(#0f766e, #5ccfc0) }
ol { padding-left: 1.3em }
code { padding: 0.1em 0.35em; border-radius: 4px; background: light-dark(#f1f0ec, #252a2e) }
"""
_LOCKED_PAGE = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Locked · Memo</title>
<style>{_STYLE}</style>
<main>
<h1>Memo is locked</h1>
<p>Memo makes a new token each time it starts, and this browser does not have it yet.</p>
<ol>
<li>Open the address that <code>memo ui</code> printed, in another tab.</li>
<li>Reload this page. Your bookmarks work again until the next start.</li>
</ol>
</main>
</html>
"""
_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
#: It allows the one style above, and nothing else.
_LOCKED_POLICY = (
    f"default-src 'none'; style-src 'sha256-{_HASH}'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_NO_TOKEN = (
    "Memo makes a new token each time it starts. Open the address that `memo ui` printed; "
    "after that, this link works again."
)


def _refused(request: Request, reason: str) -> Response:
    if reason == _NO_TOKEN and "text/html" in request.headers.get("accept", ""):
        return HTMLResponse(_LOCKED_PAGE, 403, {"Content-Security-Policy": _LOCKED_POLICY})
    return PlainTextResponse(reason, 403)


class AuthMiddleware:
    """Browsers send a cookie to every port of a host, so ours opens only the static files.

    Data needs the token itself, in a header that no other origin can make a browser send.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token
        self._hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost")}
        self._cookie, self._pass = f"memo-{port}", secrets.token_urlsafe(32)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        arriving = scope["path"] == "/" and is_secret(
            request.query_params.get("token"), self._token
        )
        reason = self._foreign(request) or (None if arriving else self._unknown(request))

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if arriving and not reason:
                    cookie = f"{self._cookie}={self._pass}; HttpOnly; SameSite=Strict; Path=/"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        await (_refused(request, reason) if reason else self._app)(scope, receive, guarded)

    def _foreign(self, request: Request) -> str | None:
        host = request.headers.get("host")
        if host not in self._hosts:
            return "The Host header is not this server's. Open the address that `memo ui` printed."
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "The request comes from another site. Open the address that `memo ui` printed."
        return None

    def _unknown(self, request: Request) -> str | None:
        if is_secret(request.headers.get("authorization"), f"Bearer {self._token}"):
            return None
        path = request.scope["path"]
        static = path == "/" or path.startswith("/static/")
        return (
            None
            if static and is_secret(request.cookies.get(self._cookie), self._pass)
            else _NO_TOKEN
        )
