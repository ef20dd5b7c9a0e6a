"""Measuring real lengths in one photo."""
