"""A team's memory: PostgreSQL is the record, and each home replicates what it shares."""
