"""One set of weights for every history and language. ``python -m bench fit`` writes this file."""

WEIGHTS = {
    "window": 6.2,
    "stretch": 1.8,
    "message": 1.4,
    "files": 4.2,
    "coverage": 0.7,
    "speaker": 2.2,
    "prompt": 0.0,
    "sentence": 2.4,
    "adjacency": 1.6,
    "date": 6.2,
    "phrase": 2.0,
}
#: The least support that is called strong.
STRONG = 0.889
