"""How a model does on rows it has not seen, and whether one is really better than another."""
