"""Air quality: sources, forecasts, and what particles cost a link."""
