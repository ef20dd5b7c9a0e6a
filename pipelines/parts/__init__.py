"""Labelling the parts of a point cloud or mesh from its photos."""
