"""Morae, the one alphabet that phonemes, kana and text are all turned into."""
