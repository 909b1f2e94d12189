"""Score Memo on every symbol in use, and say why a use is not among the callers."""

from collections import Counter
from collections.abc import Iterator

from bench.impact.oracles import Oracle, Place
from bench.impact.scoring import Answer, Json

UNEXPLAINED = "unexplained"
_DISPATCH = "dynamic dispatch"


def symbols(oracle: Oracle) -> list[str]:
    return sorted({*oracle.uses, *oracle.implementers, *oracle.dispatched})


def shortfalls(oracle: Oracle, answers: dict[str, Answer]) -> Iterator[tuple[str, str, Place, str]]:
    """The kind, symbol, place and cause of all that the answers leave out, doubt or invent."""
    for symbol, places in oracle.uses.items():
        answer = answers[symbol]
        for place in places - answer.callers:
            if place in answer.possible:
                yield "possible", symbol, place, answer.reasons.get(place, "")
            else:
                yield "missed", symbol, place, oracle.explain(symbol, place) or UNEXPLAINED
    for symbol, places in oracle.dispatched.items():
        for place in places - answers[symbol].callers - answers[symbol].possible:
            yield "missed dispatch", symbol, place, ""
    for symbol, (concrete, abstract) in oracle.implementers.items():
        listed = answers[symbol].implementations
        for place in concrete - listed:
            yield "missed implementation", symbol, place, ""
        for place in listed - concrete - abstract:
            yield "disputed implementation", symbol, place, ""


def score(oracle: Oracle, answers: dict[str, Answer]) -> Json:
    """Shares are ``[part, whole]``. A share that this oracle cannot judge has a whole of 0."""
    found = list(shortfalls(oracle, answers))
    kinds = Counter(kind for kind, *_ in found)
    missed = Counter(cause for kind, *_, cause in found if kind == "missed")
    doubted = Counter(cause for kind, *_, cause in found if kind == "possible")
    uses = sum(map(len, oracle.uses.values()))
    resolved = uses - missed.total() - doubted.total()
    dispatched = sum(map(len, oracle.dispatched.values()))
    concrete = sum(len(each.concrete) for each in oracle.implementers.values())
    claimed = sum(len(answers[symbol].implementations) for symbol in oracle.implementers)
    return {
        "listed": [uses - missed.total(), uses],
        "resolved": [resolved, uses],
        # A trace credits an override with the calls through its base, which no source can resolve.
        "resolved_or_dispatched": [resolved + doubted[_DISPATCH], uses]
        if oracle.traced
        else [0, 0],
        "dispatch_listed": [dispatched - kinds["missed dispatch"], dispatched],
        "implementations_listed": [concrete - kinds["missed implementation"], concrete],
        "implementations_agreed": [claimed - kinds["disputed implementation"], claimed],
        "possible_length": sum(len(answers[symbol].possible) for symbol in oracle.uses),
        "missed_by_cause": dict(missed.most_common()),
        "possible_by_reason": dict(doubted.most_common()),
    }
