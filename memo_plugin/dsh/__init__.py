"""The front end for the DeepSeek Harness. Its other half is ``patches/bridge.mjs``."""
