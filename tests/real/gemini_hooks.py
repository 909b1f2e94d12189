"""What the hooks of Gemini CLI and of Qwen Code are both put through."""

CHECK = """\
grep -q start= cart.py && exit
echo "TypeError: unsupported operand types for ledger rounding" >&2
exit 3
"""


def spoken(memo, project, host):
    """The texts of the host's newest session."""
    assert memo.sync()["warnings"] == []
    hit = memo.call("memo_search", {"host": host}, cwd=project)["sessions"][0]
    read = memo.call("memo_read", {"sessionId": hit["sessionId"], "after": 50}, cwd=project)
    return [message["text"] for message in read["messages"]]


def check_hooks(host, project, memo):
    """Returns the id of the session that the hooks spoke in."""
    (project / "check.sh").write_text(CHECK)
    cart, check = (project / "cart.py").read_text(), host.shell("sh check.sh")
    edit = host.edit("cart.py", "    return sum(items)", "    return sum(items, start=0)")
    host.turn("Mend the walnut check", check, *edit, check, "Mended.")
    (project / "cart.py").write_text(cart)
    memo.sync()
    memo.call("memo_remember", {"text": "Refunds are queued", "kind": "decision"}, cwd=project)
    memo.call("memo_remember", {"text": "Totals stay in cents", "about": "total"}, cwd=project)

    search = host.tool("search", query="Start from zero")
    session = host.turn("Start from zero", check, *edit, search, "Changed.")
    first, failed, *_, edited, _ = (str(one) for one in host.requests if one.get("tools"))
    assert "Refunds are queued" in first
    assert failed.count("From Memo") == first.count("From Memo") + 1
    assert "Totals stay in cents" in edited and "Totals stay in cents" not in failed
    # The search does not find the session that asks.
    assert host.seen().count(session) == edited.count(session)
    assert spoken(memo, project, host.name) == ["Start from zero", "sh check.sh", "Changed."]
    return session
