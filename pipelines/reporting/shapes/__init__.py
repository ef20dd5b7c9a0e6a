"""Scoring and reporting the classes and matches of parts that were searched for."""
