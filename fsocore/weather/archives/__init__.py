"""Weather archives: telling their formats apart, and reading any of them into one record."""
