"""A table made ready to learn from: the target, the inputs, the split and the blanks."""
