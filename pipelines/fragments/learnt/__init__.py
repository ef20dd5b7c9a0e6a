"""The methods that learn from labelled photos."""
