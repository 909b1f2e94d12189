"""What a person or an agent chose to remember."""
