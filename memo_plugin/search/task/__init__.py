"""What bears on a task: the files that it will likely change, their tests, and the notes."""
