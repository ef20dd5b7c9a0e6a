"""The one training loop. A method brings a recipe; the rest is shared."""
