"""The published method: estimated depth, corrected by one factor from a known length."""
