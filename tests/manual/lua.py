"""An outside language. ``require`` brings in a file's global functions."""

from pathlib import Path

from tree_sitter_language_pack import get_language

from memo_plugin.hookspecs import Language, hookimpl


def imports(node):
    yield node.child_by_field_name("arguments").text.decode().strip("()\"'"), "*", None


class Modules:
    def __init__(self, files):
        self.paths = files.paths

    def locate(self, module, importer):
        path = module.replace(".", "/") + ".lua"
        return [path] if path in self.paths else []

    def siblings(self, path):
        return []


@hookimpl
def memo_languages():
    return [
        Language(
            name="lua",
            suffixes=(".lua",),
            grammar=lambda: get_language("lua"),
            queries=(Path(__file__).with_suffix(".scm"),),
            imports=imports,
            resolver=Modules,
        )
    ]
