"""Many links at once: their verdicts and fixes, line of sight, the sun, and availability from site to site."""
