"""Finding symbols and Markdown sections by words."""
