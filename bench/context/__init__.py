"""How often ``memo_context`` names a file that a commit went on to change."""
