"""Sessions as they are sent to a team and taken from it."""
