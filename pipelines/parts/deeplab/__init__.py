"""The published method: DeepLabv3+ in each photo, and its probabilities carried to the points."""
