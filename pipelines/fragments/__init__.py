"""Outlining and sizing ore fragments."""
