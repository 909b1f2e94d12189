"""Dates that a question names, in English or Chinese."""
