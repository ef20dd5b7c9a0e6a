"""Facetry's recognition jobs: files in, files out."""

__version__ = "0.1.0.dev0"
