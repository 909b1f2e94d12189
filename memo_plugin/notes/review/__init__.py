"""A queue of what needs a person's judgement: list its items, and act on one."""
