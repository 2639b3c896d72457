"""A model as JSON: plain data with a version, checked on loading. It holds no rows and no code."""
