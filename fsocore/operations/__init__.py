"""Forecasts for links that are in service."""
