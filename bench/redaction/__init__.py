"""Which secrets are caught, and how much harmless text is changed."""
