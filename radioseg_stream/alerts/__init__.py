"""Who should know: the watched queries, and the alerts that they raise."""
