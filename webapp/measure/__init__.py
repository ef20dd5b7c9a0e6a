"""Measuring lengths in a photo."""
