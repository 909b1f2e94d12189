"""Editing a host's configuration so that every byte but Memo's own entries stays."""
