"""A masked language model, which tells how well a word fits between its neighbours."""
