"""One set of weights for every history and language. ``python -m bench fit`` writes this file."""

WEIGHTS = {
    "window": 3.7,
    "coverage": 2.2,
    "speaker": 4.3,
    "prompt": 1.1,
    "sentence": 2.0,
    "adjacency": 2.0,
    "date": 6.0,
    "phrase": 2.0,
}
#: The least support that is called strong.
STRONG = 0.942
