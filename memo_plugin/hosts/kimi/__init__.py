"""kimi."""
