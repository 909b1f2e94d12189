"""The ranker that the `meaning` setting switches on: the default one, and what two models add."""
