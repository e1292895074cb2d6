"""Files and live feeds, each turned into a stream of samples or units."""
