"""Models that learn: their inputs, training, scores, backtests and storage."""
