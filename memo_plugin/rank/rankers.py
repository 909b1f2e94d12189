"""The rankers that the ``ranker`` setting can name."""

from memo_plugin.rank import signals
from memo_plugin.rank.ranker import Hit, Ranking

#: The signals that meaning adds. They are named here, so that naming one imports no model.
MEANING_SIGNALS = ("vectors", "reread")
#: What ``disabled_signals`` may name.
SIGNALS = (*signals.NAMES, *MEANING_SIGNALS)


def by_meaning_alone(hit: Hit) -> bool:
    """Whether it was the vectors that nominated a hit, and not its words."""
    return bool(hit.signals) and set(hit.signals) <= set(MEANING_SIGNALS)


def chosen(name: str) -> type[Ranking]:
    """The ranker of this name. All are made and used as ``Ranking`` is."""
    if name == "default":
        return Ranking
    if name == "df-proxy":
        # Imported here, since every search starts a process and few use this ranker.
        from memo_plugin.rank.dfproxy import DfProxyRanking

        return DfProxyRanking
    raise ValueError(f"There is no ranker {name!r}. The rankers: default, df-proxy.")
