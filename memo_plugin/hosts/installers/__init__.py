"""Installers for the hosts that reach Memo over MCP, and the editing of their files."""
