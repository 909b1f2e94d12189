"""What meaning adds to the default scores. ``python -m bench fit --meaning`` writes this file."""

PASSAGE = {
    "vectors": 1.54,
    "reread": 3.49,
    "prior": -0.34,
}
SESSION = {
    "vectors": 0.5,
    "reread": 2.16,
    "prior": -0.15,
}
