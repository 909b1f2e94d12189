"""Tells a question's language by its function words, where the script does not tell it."""

from memo_plugin.text.terms import STOPS, fold

# Those that a programmer writing English uses too, such as "os", "com" and "del", are left out.
_LISTS = {
    "dutch": """de het een en van voor met op te dat dit niet wij ik hebben heeft zijn wat waarom
        hoe welke wanneer waar naar bij ook""",
    "french": """le la les un une des du de et ou est sont nous vous je il elle que qui quoi quel
        quelle pourquoi quand dans avec pour sur pas ce cette avons ont au aux ne""",
    "german": """der die das den dem des ein eine einen einer und oder ist sind wir ich nicht mit
        für von zu auf bei haben hat wurde warum wie wann wo welche welcher im zum zur""",
    "italian": """il lo la gli le un una di della delle dei che è sono abbiamo perché quando dove
        quale cosa con nel nella sul questo questa""",
    "portuguese": """o um uma de da dos das em na nos nas que por para não foi são temos porque
        quando onde qual como ao pelo pela isso""",
    "russian": """и в во не на с со к по за из у о об от до для а но или что как почему зачем когда
        где какой какая какие кто мы вы я он она они это этот был была было были ли же бы мне
        нам""",
    "spanish": """el la los las un una de en y que por para con es son se al lo cómo cuándo dónde
        cuál porque hemos fue este esta""",
}
#: The function words of each language that are none of English, folded. The keys name stemmers.
FUNCTION_WORDS = {name: frozenset(fold(words).split()) - STOPS for name, words in _LISTS.items()}
_ANY = frozenset[str]().union(*FUNCTION_WORDS.values())


def detect(wording: list[str]) -> str | None:
    """The language of some folded words, if it is surely not English."""
    found = _ANY.intersection(wording)
    if not found:
        return None
    language = max(FUNCTION_WORDS, key=lambda name: len(FUNCTION_WORDS[name] & found))
    own = FUNCTION_WORDS[language] & found
    if not all(map(str.isascii, own)):
        return language
    # One such word may be a name or an abbreviation.
    return language if len(own) > max(1, len(STOPS.intersection(wording))) else None
