"""The working tree: its symbols, and who uses them."""
