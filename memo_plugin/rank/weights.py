"""One set of weights for every history and language. ``python -m bench fit`` writes this file."""

#: A passage's score is the sum of its signals by these weights.
PASSAGE = {
    "context": 4.17,
    "coverage": 4.65,
    "turn": 2.45,
    "message": -1.06,
    "previous": -1.56,
    "continuation": 1.5,
    "asked": 1.99,
    "window": 4.78,
    "title": 2.67,
    "sprawl": -0.53,
    "date": 3.77,
    "fullness": 1.55,
    "opening": 1.06,
    "prompt": 1.04,
    "paste": -0.47,
    "commit": 1.46,
    "command": -0.14,
    "sentence": 0.27,
    "topic": 3.52,
    "proximity": 0.56,
    "reason": 0.79,
    "negation": 0.61,
    "narration": -0.93,
    "prose": 1.86,
    "fence": -0.92,
    "items": -0.63,
    "phrase": 2.0,
    "rewound": -3.0,
}
#: A session's score is that of its passages together, and the best of each further signal.
SESSION = {
    "passages": 0.53,
    "window": 5.3,
    "speaker": 1.46,
    "adjacency": 1.15,
    "date": 3.92,
    "files": 3.08,
    "phrase": 1.0,
}
#: The least support that is called strong.
STRONG = 0.98
