"""The local page of ``memo ui``: a guarded server, and static files that need no build."""
