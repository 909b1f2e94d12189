"""One set of weights for every history and language. ``python -m bench fit`` writes this file."""

WEIGHTS = {
    "window": 3.6,
    "coverage": 2.1,
    "speaker": 4.2,
    "prompt": 0.9,
    "sentence": 2.5,
    "adjacency": 1.9,
    "date": 6.0,
    "phrase": 2.0,
}
#: The least support that is called strong.
STRONG = 0.885
