"""The what-if planner: one link in one weather, or in every row of a table."""
