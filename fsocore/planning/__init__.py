"""Judging links before they are built."""
