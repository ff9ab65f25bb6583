"""Optical models as pure array functions."""
