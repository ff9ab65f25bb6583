"""The ground under a link, and what stands on it."""
