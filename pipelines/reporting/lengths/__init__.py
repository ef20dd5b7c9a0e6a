"""Scoring and reporting lengths that were measured in a photo."""
