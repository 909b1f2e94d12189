"""How often the right session is found, by Memo and by its peers."""
