"""The built-in recogniser."""
