"""What to predict and from what, and what a user must be warned of."""
