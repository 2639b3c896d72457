"""The recommended model: a penalised regression on curves, levels and the few pairs that matter."""
