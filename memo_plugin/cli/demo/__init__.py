"""``memo demo``, and the made-up shop that it searches."""
