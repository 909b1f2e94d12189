"""Languages whose code lies among other things: Vue and Svelte components, and notebooks."""

from msgspec.structs import replace

from memo_plugin.code.languages import builtin, components
from memo_plugin.code.languages.embedded import notebook
from memo_plugin.hookspecs import Language, hookimpl


@hookimpl
def memo_languages() -> list[Language]:
    plain = {language.name: language for language in builtin.memo_languages()}
    return [
        # The TSX grammar reads all that a Vue script may be written in, but for `<T>value` casts.
        replace(plain["tsx"], name="vue", suffixes=(".vue",), script=components.vue_script),
        replace(
            plain["typescript"],
            name="svelte",
            suffixes=(".svelte",),
            script=components.svelte_script,
        ),
        replace(
            plain["python"],
            name="notebook",
            suffixes=(".ipynb",),
            family="python",
            script=notebook.script,
        ),
    ]
