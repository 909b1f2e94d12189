"""Past sessions: taking them in and finding them again."""
