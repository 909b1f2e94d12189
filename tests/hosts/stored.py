"""What Memo has stored of a host's logs, as a search and a read show it."""


def found(memo, query):
    memo.sync()
    return memo.call("memo_search", {"query": query, "scope": "all"})["sessions"]


def messages(memo, hit):
    return memo.call("memo_read", {"sessionId": hit["sessionId"], "after": 50})["messages"]


def said(memo, query):
    """The texts of each session that matches."""
    return [[one["text"] for one in messages(memo, hit)] for hit in found(memo, query)]
