"""Kills writers at seeded random points, and checks what they leave behind."""
