"""The picker: search as you type, look at a session, and reopen it."""
