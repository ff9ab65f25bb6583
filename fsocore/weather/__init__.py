"""Weather: one observation, METARs, tables and the built-in record."""
