"""Durable data: the home and its archive."""
