"""What meaning adds to the default score. ``python -m bench fit-meaning`` writes this file."""

WEIGHTS = {
    "vectors": 5.6,
    "reread": 6.5,
}
