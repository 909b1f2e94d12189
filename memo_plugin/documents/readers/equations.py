"""An equation on one line, as people type it: `(a+b)/2`, `x^2`, `√(x+1)`.

HTML has them in MathML, and Word in Office Math.
"""

from collections.abc import Callable
from typing import Any

from memo_plugin.documents.readers.notation import LOWERED, RAISED, grouped, marked, spelled

_SCRIPTS = {
    "msub": [LOWERED],
    "munder": [LOWERED],
    "msup": [RAISED],
    "mover": [RAISED],
    "msubsup": [LOWERED, RAISED],
    "munderover": [LOWERED, RAISED],
}
_UNSEEN = {"annotation", "annotation-xml", "mphantom"}
#: MathML writes out the signs for "times" and "applied to", which print leaves to be understood.
_INVISIBLE = dict.fromkeys(range(0x2061, 0x2065), " ")
_DEEPEST = 100


def of_mathml(element: Any) -> str:
    return " ".join(spelled(_mathml(element, 0)).translate(_INVISIBLE).split())


def _mathml(element: Any, depth: int) -> str:
    tag = str(element.tag).rpartition(":")[2]
    if tag in _UNSEEN:
        return ""
    if depth > _DEEPEST:
        return " ".join(element.itertext())
    own = (element.text or "").strip()
    terms = [_mathml(child, depth + 1) + (child.tail or "").strip() for child in element]
    match tag, terms:
        case "mfrac", [above, below]:
            return _fraction(above, below, has_bar=element.get("linethickness") not in ("0", "0px"))
        case "mroot", [base, degree]:
            return _root(base, degree)
        case "msqrt", _:
            return _root("".join(terms), "")
        case _, [base, *scripts] if tag in _SCRIPTS:
            return _scripted(base, *zip(_SCRIPTS[tag], scripts, strict=False))
        case "mfenced", _:
            return f"{element.get('open', '(')}{', '.join(terms)}{element.get('close', ')')}"
        case "mtable", _:
            return f"[{'; '.join(terms)}]"
        case "mtr" | "mlabeledtr" | "mmultiscripts", _:
            return ", ".join(terms)
        case "mtext" | "mspace", _:
            return f" {own}{''.join(terms)} "
    return own + "".join(terms)


def of_office_math(element: Any, text: Callable[[Any], str]) -> str:
    """One element of an equation. ``text`` gives the text of any element within it."""
    space, _, tag = element.tag.rpartition("}")

    def each(name: str) -> list[str]:
        return [text(child) for child in element.iterfind(f"{space}}}{name}")]

    def term(name: str) -> str:
        return "".join(each(name))

    def setting(name: str, default: str) -> str:
        found = element.find(f"{space}}}{tag}Pr/{space}}}{name}")
        return default if found is None else str(found.get(f"{space}}}val", default))

    def scripts() -> list[tuple[str, str]]:
        return [(LOWERED, term("sub")), (RAISED, term("sup"))]

    match tag:
        case "f":
            return _fraction(term("num"), term("den"), has_bar=setting("type", "") != "noBar")
        case "rad":
            return _root(term("e"), term("deg"))
        case "sSub" | "sSup" | "sSubSup":
            return _scripted(term("e"), *scripts())
        case "sPre":
            return " " + _scripted("", *scripts()) + term("e")
        case "nary":
            return f"{_scripted(setting('chr', '∫'), *scripts())} {term('e')}"
        case "limLow" | "limUpp":
            return _scripted(term("e"), (LOWERED if tag == "limLow" else RAISED, term("lim")))
        case "d":
            inner = setting("sepChr", "|").join(each("e"))
            return setting("begChr", "(") + inner + setting("endChr", ")")
        case "func":
            return f"{term('fName')} {term('e')}"
        case "acc":
            return _operand(term("e")) + setting("chr", "\u0302")
        case "bar":
            return _operand(term("e")) + ("\u0305" if setting("pos", "") == "top" else "\u0332")
        case "m":
            return f"[{'; '.join(each('mr'))}]"
        case "mr":
            return ", ".join(each("e"))
        case "eqArr":
            return "; ".join(each("e"))
        case "oMathPara":
            return "\n".join(each("oMath"))
    return "".join(map(text, element))


def _operand(text: str) -> str:
    text = spelled(text).strip()
    return grouped(text) if len(text) > 1 else text


def _fraction(above: str, below: str, *, has_bar: bool) -> str:
    # The brackets keep "2 and 1/4" from reading as 21/4, and "1/2 x" as 1/(2x).
    return f"({_operand(above)}{'/' if has_bar else ' over '}{_operand(below)})"


def _root(base: str, degree: str) -> str:
    return f"({base})^(1/{_operand(degree)})" if degree.strip() else f"√({base})"


def _scripted(base: str, *scripts: tuple[str, str]) -> str:
    return _operand(base) + "".join(marked(spelled(text), mark) for mark, text in scripts if text)
