"""Results as plotly figures, in plain dictionaries: graph objects cost more than the fit does."""
