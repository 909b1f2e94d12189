"""What sessions did: their errors, fixes, commands, commits and edits, and the origins of code."""
