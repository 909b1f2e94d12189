"""What meaning adds to the default scores. ``python -m bench fit --meaning`` writes this file."""

PASSAGE = {
    "vectors": 2.0,
    "reread": 9.0,
}
SESSION = {
    "vectors": 1.0,
    "reread": 2.0,
}
