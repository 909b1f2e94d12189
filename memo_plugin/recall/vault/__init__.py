"""The vault that the setting of that name keeps current, in both directions."""
