"""Sources that run at the pace of the broadcast, and are opened again when they fail."""
