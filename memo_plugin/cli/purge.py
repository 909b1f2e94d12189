"""Erase every session and note of every project, after asking. The settings are kept."""

from argparse import ArgumentParser, Namespace

from memo_plugin.cli.shared import erasures
from memo_plugin.privacy.erasure import select_everything


def declare(parser: ArgumentParser) -> None:
    """There are no options but the common ones."""


def run(args: Namespace) -> int:
    return erasures.carry_out(args, select_everything)
