"""What is kept: the journal, clips, and the stories that are read back from stored events."""
