"""Cut the background off a photogrammetric model."""
