"""The instance model, for any job: Mask R-CNN, its settings and how it learns."""
