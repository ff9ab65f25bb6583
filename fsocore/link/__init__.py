"""A link: its settings, presets, file format and budget."""
