"""Labels in and out: every supported format becomes one LabelSet, and back."""
