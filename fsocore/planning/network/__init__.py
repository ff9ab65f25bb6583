"""Many links at once: their verdicts and fixes, the sun, and availability from site to site."""
