"""Labelling the parts of a capture."""
