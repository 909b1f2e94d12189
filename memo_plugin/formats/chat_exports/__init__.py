"""The data exports of ChatGPT and Claude.ai."""
