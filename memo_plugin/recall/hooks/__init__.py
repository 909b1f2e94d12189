"""What the hooks tell an agent without being asked."""
