"""Scores against ground truth, and reports of them."""
