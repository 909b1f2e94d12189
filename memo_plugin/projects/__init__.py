"""The projects that a home knows, and following one whose folder has moved."""
