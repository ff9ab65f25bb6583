"""Learned models: their inputs, storage and inference."""
