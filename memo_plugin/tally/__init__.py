"""Searches that were really made, and what a person thought of them. Off by default."""
