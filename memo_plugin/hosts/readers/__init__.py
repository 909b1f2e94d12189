"""What the readers of hosts' logs are built from."""
