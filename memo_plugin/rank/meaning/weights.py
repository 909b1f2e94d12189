"""What meaning adds to the default score. ``python -m bench fit-meaning`` writes this file."""

WEIGHTS = {
    "vectors": 9.0,
    "reread": 12.0,
}
