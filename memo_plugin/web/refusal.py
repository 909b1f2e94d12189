"""What a browser shows when it comes without the token, as from a bookmark after a restart.

Such a browser may load no file of ours, so the page is whole in itself. It is the same for every
request, and so tells nothing.
"""

import base64
import hashlib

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
PAGE = f"""<!doctype html>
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
POLICY = (
    f"default-src 'none'; style-src 'sha256-{_HASH}'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
