"""Notes as a team shares them."""
