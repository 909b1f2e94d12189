"""A member's connection to the team's database."""
