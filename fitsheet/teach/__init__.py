"""The textbook's models: `train`, `compare`, and descent step by step."""
