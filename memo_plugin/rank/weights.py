"""One set of weights for every history and language. ``python -m bench fit`` writes this file."""

#: A passage's score is the sum of its signals by these weights.
PASSAGE = {
    "context": 4.33,
    "coverage": 4.57,
    "turn": 2.56,
    "message": -1.21,
    "previous": -1.64,
    "continuation": 1.45,
    "asked": 1.96,
    "window": 4.69,
    "title": 2.72,
    "sprawl": -0.53,
    "date": 3.93,
    "fullness": 1.57,
    "opening": 1.04,
    "prompt": 0.99,
    "paste": -1.36,
    "commit": 1.33,
    "command": -0.16,
    "sentence": 0.29,
    "topic": 3.44,
    "proximity": 0.53,
    "reason": 0.8,
    "negation": 0.62,
    "narration": -0.95,
    "prose": 1.69,
    "fence": -0.96,
    "items": -0.68,
    "phrase": 2.0,
    "rewound": -3.0,
}
#: A session's score is that of its passages together, and the best of each further signal.
SESSION = {
    "passages": 0.37,
    "window": 6.4,
    "speaker": 2.39,
    "adjacency": 1.11,
    "date": 5.05,
    "files": 3.33,
    "phrase": 1.0,
}
#: The least support that is called strong.
STRONG = 0.97
