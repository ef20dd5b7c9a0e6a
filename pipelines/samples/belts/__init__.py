"""Generated photos of ore on a conveyor, with exact outlines."""
