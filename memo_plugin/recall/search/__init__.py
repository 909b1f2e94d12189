"""One searcher for each kind of thing that is remembered."""
