"""Questions about what sessions did: their errors, fixes, commands, commits and edits."""
