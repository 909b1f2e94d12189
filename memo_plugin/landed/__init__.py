"""Whether what sessions wrote is in the checked-out branch, judged by its lines."""
