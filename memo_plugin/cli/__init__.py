"""The memo command."""
