"""Where input comes from: recordings and, in `live`, broadcasts."""
