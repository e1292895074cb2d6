"""The web console: a live, read-only view of a journal or a results folder."""
