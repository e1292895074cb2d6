"""From scored units to boundaries, stories and alerts. No clock, socket or event loop."""
