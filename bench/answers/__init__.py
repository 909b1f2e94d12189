"""Whether a reply holds the words that answer a question."""
