"""From a file's text to its facts: scopes, definitions and imports."""
