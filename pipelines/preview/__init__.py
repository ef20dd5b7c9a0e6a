"""What people are shown of a capture: a copy for the viewer, and pictures."""
