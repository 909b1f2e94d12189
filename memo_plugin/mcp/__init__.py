"""The front end for any MCP client."""
