"""Scores the product against reference labels."""
