"""The tasks of Cline's editor extension, and of Roo and Kilo, which began as forks of it."""
