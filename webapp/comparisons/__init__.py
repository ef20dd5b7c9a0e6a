"""Two sets of labels, side by side."""
