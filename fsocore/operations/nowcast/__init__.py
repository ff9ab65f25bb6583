"""Visibility 30 or 60 minutes ahead, and the chance that a link is down by then."""
