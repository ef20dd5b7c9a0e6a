"""One module for each family of label files, with its `find` and its writers."""
