"""Pure scoring over an index snapshot."""
