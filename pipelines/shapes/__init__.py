"""Classifying a part, and finding those in a library that are most like it."""
