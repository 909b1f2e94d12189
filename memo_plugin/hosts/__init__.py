"""Thin doors between hosts and the tools."""
