"""Terms, outcomes and weights: fitting, predicting, and the model file."""
