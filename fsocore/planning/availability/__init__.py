"""How much of the time a link is up at a site, from its weather record."""
