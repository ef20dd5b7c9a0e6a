"""Scoring and reporting results that give each face, point and pixel a class."""
