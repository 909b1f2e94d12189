"""The built-in languages: for each, a query file and a small resolver."""
