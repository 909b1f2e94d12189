"""The history, configuration and plugins of OpenCode, which Kilo shares."""
