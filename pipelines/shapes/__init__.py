"""Classifying mechanical parts, and finding similar ones."""
