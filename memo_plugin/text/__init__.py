"""Terms, dates and redaction."""
