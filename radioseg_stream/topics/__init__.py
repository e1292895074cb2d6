"""Topic models: training, the file format, and scoring a unit's words."""
