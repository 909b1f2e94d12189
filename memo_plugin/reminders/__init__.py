"""What an agent is told without calling a tool: by a hook, or in a prompt."""
