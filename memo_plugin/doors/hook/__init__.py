"""The door for hosts' hooks, which recall without being asked."""
