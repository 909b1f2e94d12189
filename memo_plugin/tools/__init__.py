"""One module per tool: arguments in, a bounded reply out."""
