"""One module or package for each tool: arguments in, a bounded reply out."""
