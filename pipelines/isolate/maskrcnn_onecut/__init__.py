"""The published method: Mask R-CNN and One Cut in each photo, then a vote of the vertices."""
