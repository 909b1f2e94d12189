"""An outside language, written against 0.1.0. ``require`` brings in a file's global functions."""

from pathlib import Path

from memo_plugin.code.languages.common import Layout, field, grammar, joined, upwards
from memo_plugin.hookspecs import Language, hookimpl


def imports(node):
    yield field(node, "arguments").strip("()\"'"), "*", None


class Lua(Layout):
    def locate(self, module, importer):
        name = module.replace(".", "/") + ".lua"
        return self.existing(*(joined(folder, name) for folder in upwards(importer)))


@hookimpl
def memo_languages():
    return [
        Language(
            name="lua",
            suffixes=(".lua",),
            grammar=grammar("lua"),
            queries=(Path(__file__).with_name("lua.scm"),),
            imports=imports,
            resolver=Lua,
        )
    ]
