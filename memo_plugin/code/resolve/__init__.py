"""What each mention of a name refers to, and so who uses a symbol."""
