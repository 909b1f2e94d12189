"""Readers of hosts' formats."""
