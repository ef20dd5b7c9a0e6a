"""Labelling: revisions, proposals, assignments and review."""
