"""The ways in. Each turns a request into a call of the engine, and holds no logic of its own."""
