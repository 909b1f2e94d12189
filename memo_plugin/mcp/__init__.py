"""The door for any MCP client."""
