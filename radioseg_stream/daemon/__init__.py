"""The monitoring daemon: many stations, one recogniser, one journal."""
