"""A roaring-bitmap inverted index that grows by appending and merging."""
