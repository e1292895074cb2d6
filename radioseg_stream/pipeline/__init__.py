"""Joins sources, the recogniser and the segmenter with asyncio."""
