"""What a story or a segment says: its topic, headline and keywords."""
