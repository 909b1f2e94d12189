"""Hiding, pausing, erasing, redacting and exporting, across every kind of memory."""
