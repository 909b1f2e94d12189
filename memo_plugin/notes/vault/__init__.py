"""Notes as an Obsidian vault: a page for each note, and one for each thing they are about."""
