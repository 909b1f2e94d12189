"""A tool's struct of arguments as a JSON schema, and as the check of each call."""

import math
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect

from memo_plugin.errors import Argument, Invalid
from memo_plugin.model import Json, Tool
from memo_plugin.text.unicode import clean

_NAMES: dict[type, str] = {
    inspect.StrType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.ListType: "array",
}
_SPOKEN = {"integer": "a whole number", "array": "a list", "object": "an object"}


class Declared(NamedTuple):
    attribute: str
    annotation: Any
    required: bool
    schema: Json
    #: Numbers outside it are clamped.
    bounds: tuple[int, int] | None
    takes_list: bool


def within(low: int, high: int, description: str) -> msgspec.Meta:
    return msgspec.Meta(description=f"{description} ({low}-{high})", extra={"range": (low, high)})


def described(description: str) -> msgspec.Meta:
    return msgspec.Meta(description=description)


def _typed(kind: inspect.Type) -> Json:
    """One plain type, since hosts differ in what more they accept. A union shows its first."""
    if isinstance(kind, inspect.Metadata):
        return _typed(kind.type) | (kind.extra_json_schema or {})
    if isinstance(kind, inspect.UnionType):
        return _typed(kind.types[0])
    if isinstance(kind, inspect.LiteralType):
        name = "string" if isinstance(kind.values[0], str) else "integer"
        return {"type": name, "enum": list(kind.values)}
    if isinstance(kind, inspect.ListType):
        return {"type": "array", "items": _typed(kind.item_type)}
    return {"type": _NAMES.get(type(kind), "object")}


def _takes_list(kind: inspect.Type) -> bool:
    if isinstance(kind, inspect.Metadata):
        return _takes_list(kind.type)
    if isinstance(kind, inspect.UnionType):
        return any(map(_takes_list, kind.types))
    return isinstance(kind, inspect.ListType)


@cache
def declared(struct: type[msgspec.Struct]) -> dict[str, Declared]:
    """The arguments of a tool, by the names that its callers use."""
    found = {}
    for field in msgspec.structs.fields(struct):
        kind = inspect.type_info(field.type)
        extra = (kind.extra if isinstance(kind, inspect.Metadata) else None) or {}
        shown = _typed(kind)
        if type(field.default) in (int, str) and field.default != "" and "description" in shown:
            shown["description"] += f". Default {field.default}"
        argument = Declared(
            field.name, field.type, field.required, shown, extra.get("range"), _takes_list(kind)
        )
        found[field.encode_name] = argument
    return found


def schema(tool: Tool) -> Json:
    arguments = declared(tool.arguments)
    properties = {name: argument.schema for name, argument in arguments.items()}
    required = [name for name, argument in arguments.items() if argument.required]
    return {"type": "object", "properties": properties} | (
        {"required": required} if required else {}
    )


def declarations(tools: Iterable[Tool]) -> list[Json]:
    """Tools in the form that model providers take."""
    return [
        {"name": tool.name, "description": tool.description, "parameters": schema(tool)}
        for tool in tools
    ]


def _as_meant(text: str, argument: Declared) -> object:
    """Models send a list as JSON text, and a choice in any letter case."""
    if argument.takes_list and text.lstrip().startswith("["):
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(text, type=list)
    choices = argument.schema.get("enum", ())
    return next((one for one in choices if str(one).casefold() == text.strip().casefold()), text)


def _value(name: str, argument: Declared, value: object) -> object:
    if argument.bounds and isinstance(value, float) and not math.isnan(value):
        value = int(min(max(value, argument.bounds[0]), argument.bounds[1]))
    if isinstance(value, str):
        value = _as_meant(clean(value), argument)
    try:
        # Not strict, since models often quote their numbers. A number never passes for text.
        value = msgspec.convert(value, argument.annotation, strict=False)
    except (msgspec.ValidationError, UnicodeError):
        kind = argument.schema["type"]
        choices = ", ".join(map(str, argument.schema.get("enum", ())))
        wanted = f"one of {choices}" if choices else _SPOKEN.get(kind, f"a {kind}")
        raise Invalid(Argument(name), f" must be {wanted}, not {value!r:.60}.") from None
    if argument.bounds and isinstance(value, int):
        return min(max(value, argument.bounds[0]), argument.bounds[1])
    return value


def parse(tool: Tool, given: object) -> msgspec.Struct:
    """``null`` counts as left out, and so does a blank where the argument may be left out."""
    if not isinstance(given, dict | None):
        raise Invalid(f"{tool.name}: the arguments must be an object, such as {{}}.")
    arguments, values = declared(tool.arguments), {}
    # Models also write session_id or SessionID for sessionId.
    spellings = {name.replace("_", "").casefold(): name for name in arguments}
    for spelled, value in (given or {}).items():
        name = (
            spelled
            if spelled in arguments
            else spellings.get(str(spelled).replace("_", "").casefold(), spelled)
        )
        if name not in arguments:
            import difflib

            near = difflib.get_close_matches(str(name)[:80], arguments, 1)
            mend = f"Did you mean `{near[0]}`?" if near else f"It takes: {', '.join(arguments)}."
            mend = mend if arguments else "It takes none."
            raise Invalid(f"{tool.name} has no argument `{name!s:.80}`.", culprit=name, hint=mend)
        blank = isinstance(value, str) and not value.strip() and not arguments[name].required
        if value is not None and not blank:
            values[arguments[name].attribute] = _value(name, arguments[name], value)
    for name, argument in arguments.items():
        if argument.required and argument.attribute not in values:
            raise Invalid("The argument ", Argument(name), " is missing.")
    return tool.arguments(**values)
