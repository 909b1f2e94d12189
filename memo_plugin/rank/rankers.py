"""The rankers that the ``ranker`` setting can name."""

from memo_plugin.rank.ranker import Ranking


def chosen(name: str) -> type[Ranking]:
    """The ranker of this name. All are made and used as ``Ranking`` is."""
    if name == "default":
        return Ranking
    if name == "df-proxy":
        # Imported here, since every search starts a process and few use this ranker.
        from memo_plugin.rank.dfproxy import DfProxyRanking

        return DfProxyRanking
    raise ValueError(f"There is no ranker {name!r}. The rankers: default, df-proxy.")
