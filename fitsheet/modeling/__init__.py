"""From a table and a user's choices to a fitted, scored model."""
