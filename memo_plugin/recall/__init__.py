"""Where sessions, notes and code meet to answer a call."""
