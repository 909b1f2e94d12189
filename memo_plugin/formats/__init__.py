"""Reading and editing other programs' files. Nothing here knows a particular host."""
