"""Scoring and reporting the outlines and sizes of lumps."""
