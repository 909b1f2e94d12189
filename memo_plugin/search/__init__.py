"""One search over every kind of memory, its feedback log, and the context of a task."""
