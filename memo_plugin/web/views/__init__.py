"""The server's side of each view. Each module has ``ACTIONS``, the routes that it answers."""
