"""Notes as an Obsidian vault: a page for each note, and one for each thing they are about."""

from memo_plugin.notes.vault.one_off import export

__all__ = ["export"]
