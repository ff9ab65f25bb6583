"""Stored runs, and the background jobs that make them."""
