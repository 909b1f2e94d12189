"""What meaning adds to the default score. ``python -m bench fit-meaning`` writes this file."""

WEIGHTS = {
    "vectors": 4.5,
    "reread": 9.3,
}
