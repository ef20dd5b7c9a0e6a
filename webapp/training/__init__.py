"""Training models on a project's ground truth."""
