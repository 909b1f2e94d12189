"""The number of a list's item, as it is printed."""

_ROMAN = (
    *((1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L")),
    *((40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")),
)


def written(number: int, style: str) -> str:
    """The styles have Word's names. Any other gives digits."""
    if style == "decimalZero":
        return f"{number:02}"
    if not (0 < number < 4000 and style.endswith(("Letter", "Roman"))):
        return str(number)
    text = ""
    if style.endswith("Letter"):
        rounds, letter = divmod(number - 1, 26)
        text = chr(ord("A") + letter) * (rounds + 1)
    else:
        for value, sign in _ROMAN:
            times, number = divmod(number, value)
            text += sign * times
    return text.lower() if style.startswith("lower") else text
