"""Which files a working tree has, and the index that follows their changes."""
