"""Label revisions."""
