"""Simulated sequences round objects whose parts are known: spacecraft, and everyday things."""
