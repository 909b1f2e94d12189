"""Documents: files and texts that a person adds, and that are found and read in parts."""
