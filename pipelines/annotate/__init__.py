"""Help with labelling: masks from clicks, and labels spread to every view."""
