"""What a change may break, and what the sessions and notes remember of that code."""
