"""Turns the bytes of text files into units or rows. Nothing here knows where they came from."""
