"""The two models of the `meaning` extra: where their files are, and how they are run."""
