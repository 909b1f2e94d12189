"""The process that a host starts at the start of a session, before an edit and after a failure."""
