"""Kilo, which is built on OpenCode."""

from memo_plugin.hosts import opencode

SOURCE = opencode.source("kilo")
HOST = opencode.client("kilo", "Kilo").host()
