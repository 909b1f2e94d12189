"""Switch search by meaning on or off. It needs `pip install 'memo-plugin[meaning]'`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from memo_plugin.app import Engine, explained
from memo_plugin.cli.shared import calls, progress, terminal
from memo_plugin.rank.encoders import model_files
from memo_plugin.search import meaning


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "state",
        nargs="?",
        choices=["on", "off"],
        help="on fetches a model and makes the vectors; off deletes them (default: say which)",
    )


def run(args: Namespace) -> int:
    with Engine(args.home) as engine, explained():
        if args.state == "on":
            return _switch_on(engine, args)
        if args.state == "off":
            meaning.switch_off(engine.context())
        return _show(args, engine.settings.meaning, [])


def _switch_on(engine: Engine, args: Namespace) -> int:
    if folder := meaning.download_folder(engine.context()):
        if not _may_download(args, folder):
            terminal.say(args, "Nothing was changed.")
            if args.json:
                terminal.print_json({"ok": False, "meaning": engine.settings.meaning})
            return 1
        model_files.fetch(folder)
    else:
        terminal.say(args, "Both models are here already, so nothing is downloaded.")
    meaning.switch_on(engine.context())
    with progress.bar("Making vectors") as report:
        return _show(args, True, engine.sync(progress=report)["warnings"])


def _may_download(args: Namespace, folder: Path) -> bool:
    terminal.say(
        args,
        f"This downloads {model_files.CROSS_ENCODER} ({model_files.CROSS_ENCODER_MB} MB) from the "
        f"Hugging Face hub into {folder}.\nIt runs on this machine, and none of your text is sent.",
    )
    return bool(args.yes) or terminal.agreed(args, "Download?", "nothing was downloaded")


def _show(args: Namespace, on: bool, warnings: list[str]) -> int:
    reply = {"ok": True, "meaning": on, "warnings": warnings}
    return calls.show(args, reply, lambda _: print(f"Meaning is {'on' if on else 'off'}."))
