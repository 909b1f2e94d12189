"""Erase every session and note of every project, after asking. The settings are kept."""

from argparse import ArgumentParser, Namespace

from memo_plugin.cli import erasing
from memo_plugin.upkeep.erasing import plan_everything


def declare(parser: ArgumentParser) -> None:
    """There are no options but the common ones."""


def run(args: Namespace) -> int:
    return erasing.carry_out(args, plan_everything)
